//! Joins the modules of a package into one script.

use std::collections::{HashMap, HashSet};

use super::imports::{self, Import};
use super::{Module, Writer, stem_of};
use crate::Files;

/// `package` holds the package's files, whose modules take names from each other with `from .x import y`.
pub fn bundle(package: &Files) -> Result<String, String> {
    let mut modules = HashMap::new();
    for (path, file) in package.iter() {
        let source = file.text().filter(|_| path.extension() == Some("py"));
        let source = source.ok_or_else(|| format!("One script cannot hold {path}."))?;
        modules.insert(path.as_str(), Module::parse(source)?);
    }
    let mut order = Vec::new();
    visit("__main__.py", &modules, &mut HashSet::from(["__init__.py"]), &mut order)?;

    let mut writer = Writer::default();
    let (mut imported, mut defined) = (HashSet::new(), HashMap::new());
    let first = modules.get("__init__.py");
    writer.write(first.and_then(|module| module.docstring).unwrap_or_default(), 0, 1);
    // `__init__` prepares the environment, so it runs before the other modules' imports do.
    for group in [Vec::from_iter(first), order] {
        let absolute =
            group.iter().flat_map(|module| module.used_imports()).filter(|import| import.level == 0);
        writer.write(&imports::sorted(absolute.filter(|import| imported.insert(*import)), ""), 1, 1);
        for module in group {
            writer.owed = writer.owed.max(1);
            for block in &module.blocks {
                match block.defines.and_then(|name| Some((name, defined.insert(name, block.text)?))) {
                    Some((_, earlier)) if earlier == block.text => {}
                    Some((name, _)) => {
                        return Err(format!("Two of its modules define `{name}`, so they cannot be joined."));
                    }
                    None => writer.block(block),
                }
            }
        }
    }
    for module in modules.values() {
        let absolute = module.used_imports().filter(|import| import.level == 0 && imported.contains(import));
        let is_replaced = |name: &&str| {
            defined.contains_key(name) && !module.blocks.iter().any(|block| block.defines == Some(name))
        };
        if let Some(name) = absolute.filter_map(Import::binding).find(is_replaced) {
            return Err(format!(
                "One module imports `{name}` and another defines it, so they cannot be joined."
            ));
        }
    }
    Ok(writer.text)
}

/// Adds the module at `path` to `order`, after those that it imports.
fn visit<'m, 'a>(
    path: &str,
    modules: &'m HashMap<&'a str, Module<'a>>,
    seen: &mut HashSet<&'a str>,
    order: &mut Vec<&'m Module<'a>>,
) -> Result<(), String> {
    let (&path, module) = modules.get_key_value(path).ok_or_else(|| format!("Its package has no {path}."))?;
    if !seen.insert(path) {
        return Ok(());
    }
    for import in module.used_imports().filter(|import| import.level > 0) {
        if import.module.is_empty() || import.alias.is_some() {
            return Err(format!(
                "{path} must import as `from .module import name` to be part of one script."
            ));
        }
        let stem = stem_of(path, import.level as usize, &import.module);
        let folder = format!("{stem}/__init__.py");
        visit(&if modules.contains_key(&*folder) { folder } else { stem + ".py" }, modules, seen, order)?;
    }
    order.push(module);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_definition_may_not_replace_what_another_module_imports() {
        let main = "from signal import pause\n\nfrom .own import stop\n\npause()\nstop()\n";
        let joined = |own| bundle(&Files::of([("__main__.py", main), ("own.py", own)]).unwrap());
        assert!(joined("def stop(): ...\n").is_ok());
        assert!(joined("def stop(): ...\ndef pause(): ...\n").unwrap_err().contains("imports `pause`"));
    }
}
