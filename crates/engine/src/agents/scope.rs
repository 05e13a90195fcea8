//! The files that `--only` lets a refinement change.

use ignore::overrides::{Override, OverrideBuilder};

use crate::{Code, ProjectPath, Result};

pub(crate) struct Scope(Override, String);

impl Scope {
    /// As far as a glob spells out one of `existing` or its folders, it means that path, brackets and all.
    pub fn new<'a>(
        globs: &[String],
        existing: impl Iterator<Item = &'a ProjectPath> + Clone,
    ) -> Result<Self> {
        let mut builder = OverrideBuilder::new("");
        let bad = |cause| {
            Code::BadGlob.error(format!("A glob is not valid: {cause}."), "Write it like 'src/**/*.py'.")
        };
        for glob in globs {
            let glob = glob.trim_start_matches("./").trim_end_matches('/');
            let places = existing.clone().flat_map(|path| path.folders().chain([path.as_str()]));
            let starts = |place: &&str| {
                glob.strip_prefix(*place).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            };
            let (literal, rest) = glob.split_at(places.filter(starts).map(str::len).max().unwrap_or(0));
            let escape = |c: char| if "[]{}*?!#".contains(c) { format!("\\{c}") } else { c.into() };
            let glob = literal.chars().map(escape).collect::<String>() + rest;
            builder.add(&glob).map_err(bad)?.add(&format!("{glob}/**")).map_err(bad)?;
        }
        Ok(Self(builder.build().map_err(bad)?, globs.join(", ")))
    }

    /// The error is addressed to the model.
    pub fn check(&self, path: &ProjectPath) -> Result<(), String> {
        if self.0.matched(path.as_str(), false).is_ignore() {
            return Err(format!("{path} may not change: the user allows only {}.", self.1));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_a_path_before_it_is_a_glob() {
        let paths = ["app/[id]/page.tsx", "app/i/page.tsx", "app/[user-id]/{a,b}.ts", "app/d/page.tsx"];
        let paths = paths.map(|path| ProjectPath::new(path).unwrap());
        for (glob, allowed) in [
            ("app/[id]/page.tsx", [true, false, false, false]),
            ("./app/[id]/*.tsx", [true, false, false, false]),
            ("app/[user-id]/", [false, false, true, false]),
            ("app/[user-id]/{a,b}.ts", [false, false, true, false]),
            ("app/[ix]/page.tsx", [false, true, false, false]),
        ] {
            let scope = Scope::new(&[glob.into()], paths.iter()).unwrap();
            assert_eq!(paths.each_ref().map(|path| scope.check(path).is_ok()), allowed, "{glob}");
        }
    }
}
