//! Calls that run text as code, hand it to a shell, or load objects that can run code.

use ruff_python_ast::{Expr, ExprCall};
use ruff_text_size::{Ranged, TextRange};

use super::python::Names;
use super::{Origin, Source};
use crate::Finding;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Risk {
    Code,
    Shell,
    Loading,
}

/// Risky however they are called.
const ALWAYS: [(Risk, &[&str]); 3] = [
    (Risk::Code, &["eval", "exec"]),
    (
        Risk::Shell,
        &[
            "os.system",
            "os.popen",
            "subprocess.getoutput",
            "subprocess.getstatusoutput",
            "asyncio.create_subprocess_shell",
        ],
    ),
    (
        Risk::Loading,
        &[
            "pickle.load",
            "pickle.loads",
            "pickle.Unpickler",
            "cloudpickle.load",
            "cloudpickle.loads",
            "dill.load",
            "dill.loads",
            "marshal.load",
            "marshal.loads",
            "shelve.open",
            "joblib.load",
            "jsonpickle.decode",
            "pandas.read_pickle",
            "yaml.unsafe_load",
            "yaml.unsafe_load_all",
            "yaml.full_load",
            "yaml.full_load_all",
        ],
    ),
];

/// Risky when told to use a shell.
const SPAWNERS: [&str; 5] = [
    "subprocess.run",
    "subprocess.call",
    "subprocess.check_call",
    "subprocess.check_output",
    "subprocess.Popen",
];

/// How input from outside the program is spelled where it is used on the spot.
const OUTSIDE: [&str; 8] = [
    "input(",
    "sys.argv",
    "sys.stdin",
    "request.args",
    "request.form",
    "request.json",
    "request.data",
    "request.GET",
];

/// The risky names that `from module import *` brings in.
pub(super) fn members(module: &str) -> impl Iterator<Item = &'static str> {
    let all = ALWAYS.into_iter().flat_map(|(_, names)| names).copied().chain(SPAWNERS);
    all.filter_map(move |name| name.strip_prefix(module)?.strip_prefix('.'))
}

fn always(name: &str) -> Option<Risk> {
    ALWAYS.into_iter().find(|(_, names)| names.contains(&name)).map(|(risk, _)| risk)
}

pub(super) fn in_call(source: &Source, names: &Names, name: &str, call: &ExprCall) -> Option<Finding> {
    let keyword = |name| call.arguments.find_keyword(name).map(|keyword| &keyword.value);
    let is_off = |value: &Expr| matches!(&source.text[value.range()], "False" | "None" | "0");
    let mut text = call.arguments.args.first().or_else(|| keyword("args"));
    let risk = match name {
        _ if SPAWNERS.contains(&name) => match text.and_then(script_of_shell) {
            Some(script) => {
                text = Some(script);
                Risk::Shell
            }
            None => keyword("shell").filter(|value| !is_off(value)).map(|_| Risk::Shell)?,
        },
        "yaml.load" | "yaml.load_all" => {
            let loader =
                call.arguments.find_argument_value("Loader", 1).and_then(|loader| names.resolve(loader));
            let is_safe =
                loader.is_some_and(|name| name.ends_with("SafeLoader") || name.ends_with("BaseLoader"));
            (!is_safe).then_some(Risk::Loading)?
        }
        "numpy.load" => keyword("allow_pickle").filter(|value| !is_off(value)).map(|_| Risk::Loading)?,
        "torch.load" => keyword("weights_only").filter(|value| is_off(value)).map(|_| Risk::Loading)?,
        _ => always(name)?,
    };
    Some(finding(source, risk, name, call.range(), text))
}

/// A risky function that is passed or stored, as in `map(eval, lines)`.
pub(super) fn in_reference(source: &Source, name: &str, expression: &Expr) -> Option<Finding> {
    // In code that is not ours, a bare `eval` is as likely a parameter of that name.
    let risk = always(name).filter(|_| source.origin == Origin::Rendered || name.contains('.'))?;
    Some(finding(source, risk, name, expression.range(), None))
}

/// The script in `["sh", "-c", script]`.
fn script_of_shell(arguments: &Expr) -> Option<&Expr> {
    let items = match arguments {
        Expr::List(list) => &list.elts[..],
        Expr::Tuple(tuple) => &tuple.elts[..],
        _ => return None,
    };
    let [Expr::StringLiteral(program), Expr::StringLiteral(flag), script, ..] = items else { return None };
    let program = program.value.to_str().rsplit(['/', '\\']).next()?.trim_end_matches(".exe");
    let is_shell = ["sh", "bash", "zsh", "dash", "cmd", "powershell", "pwsh"].contains(&program);
    (is_shell && ["-c", "-lc", "/c", "-command"].contains(&&*flag.value.to_str().to_lowercase()))
        .then_some(script)
}

/// Text that the author wrote out in full, as in `"cls" if windows else "clear"`.
fn is_fixed(text: &Expr) -> bool {
    match text {
        Expr::If(choice) => choice.body.is_string_literal_expr() && choice.orelse.is_string_literal_expr(),
        other => other.is_string_literal_expr(),
    }
}

fn finding(source: &Source, risk: Risk, name: &str, range: TextRange, text: Option<&Expr>) -> Finding {
    let is_product = source.is_product;
    let varies = text.filter(|text| !is_fixed(text)).map(|text| &source.text[text.range()]);
    let is_error = match source.origin {
        Origin::Rendered => true,
        Origin::Generated => is_product && risk != Risk::Loading && varies.is_some(),
        Origin::Foreign => {
            is_product && varies.is_some_and(|text| OUTSIDE.iter().any(|word| text.contains(word)))
        }
    };
    let (what, remedy) = match risk {
        Risk::Code => {
            ("runs text as code", "Parse the text instead, with json.loads, ast.literal_eval or ast.parse.")
        }
        Risk::Shell => {
            ("passes a command to a shell", "Give subprocess.run a list of arguments, with no shell.")
        }
        Risk::Loading => {
            ("can run code that is hidden in its data", "Use a plain format: json, or yaml.safe_load.")
        }
    };
    let is_error = is_error && !source.is_excused(range.start().into(), range.end().into());
    let excuse =
        if is_error { " If this is the program's purpose, end the line with `# nosec`." } else { "" };
    source
        .finding(is_error, "security", range.start().into(), format!("{name} {what}."))
        .hint(remedy.to_owned() + excuse)
}
