//! One module for each language.

mod csharp;
mod go;
mod java;
mod javascript;
pub mod python;
mod rust;

use super::language::Language;
use super::nodes::Dialect;

pub static ALL: &[&dyn Language] =
    &[&python::Python, &javascript::JavaScript, &java::Java, &csharp::CSharp, &go::Go, &rust::Rust];

/// A file's ending chooses its language.
pub fn of(path: &str) -> Option<(&'static dyn Language, &'static Dialect)> {
    let ending = path.rsplit_once('.')?.1;
    ALL.iter().find_map(|language| {
        let mut dialects = language.grammar().dialects.iter();
        Some((*language, dialects.find(|dialect| dialect.endings.contains(&ending))?))
    })
}
