//! Goes through a package manager's settings one at a time, whatever form they are written in.
//!
//! Comments are left out of what is written back, since an old password is often kept in one.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use roxmltree::{Document, Node};
use toml::Value;
use url::Url;

#[derive(Debug, Clone, Copy)]
pub struct Setting<'a> {
    /// The name of the mirror or account that it belongs to. npm's are addresses: `//host/path/`.
    pub owner: Option<&'a str>,
    pub key: &'a str,
    pub value: &'a str,
}

/// Gives a setting's new value, or nothing to leave the setting out.
pub type Edit<'a> = &'a mut dyn FnMut(Setting<'_>) -> Option<String>;

/// The key of a header that goes with an account. Its value is `Name: value`.
pub const HEADER: &str = "secret header";

/// The error says why the file cannot be read, and quotes none of it.
pub fn edit_file(name: &str, text: &str, edit: Edit<'_>) -> Result<String, String> {
    if text.trim_start().starts_with('<') {
        edit_xml(text, edit)
    } else if name.ends_with(".toml") {
        let table = toml::from_str(text).map_err(|cause: toml::de::Error| cause.message().to_owned())?;
        toml::to_string(&edit_table(table, None, edit)).map_err(|cause| cause.to_string())
    } else {
        Ok(edit_lines(text, edit))
    }
}

/// A variable, or a line of a file. Its name may say whose it is, and its value may be a list of Java options.
pub fn edit_named(name: &str, value: &str, edit: Edit<'_>) -> Option<String> {
    static OWNED: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [
            r"(?i)^(?:npm_config_)?(?<owner>//.+):(?<key>\w+)$",
            r"(?i)^(?:UV_INDEX|CARGO_REGISTRIES)_(?<owner>.+)_(?<key>USERNAME|PASSWORD|TOKEN|INDEX)$",
            r"(?i)^NuGetPackageSource(?<key>Credentials)_(?<owner>.+)$",
        ]
        .map(|pattern| Regex::new(pattern).expect("a fixed pattern"))
    });
    static OPTION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(^|\s)(?:"-D([^=\s]+)=([^"]*)"|-D([^=\s]+)=("[^"]*"|'[^']*'|\S*))"#)
            .expect("a fixed pattern")
    });
    if let Some(found) = OWNED.iter().find_map(|pattern| pattern.captures(name)) {
        return edit(Setting { owner: Some(&found["owner"]), key: &found["key"], value });
    }
    let value = OPTION.replace_all(value, |found: &Captures<'_>| {
        let (key, value) =
            if found.get(2).is_some() { (&found[2], &found[3]) } else { (&found[4], &found[5]) };
        edit(Setting { owner: None, key, value }).map(|new| found[0].replace(value, &new)).unwrap_or_default()
    });
    edit(Setting { owner: None, key: name, value: &value })
}

/// `key = value`, as pip, npm and Go write it. A line that is indented further continues the value above it.
fn edit_lines(text: &str, edit: Edit<'_>) -> String {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_setting = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with(['#', ';']);
    let (mut lines, mut edited) = (text.lines().filter(is_setting).peekable(), String::new());
    while let Some(line) = lines.next() {
        // pip also takes `key: value`, and npm's keys may hold colons.
        let is_scoped = line.trim_start().starts_with(['/', '@']);
        let Some((key, first)) = line.split_once(|c| c == '=' || (c == ':' && !is_scoped)) else {
            edited += &format!("{}\n", line.trim());
            continue;
        };
        // What follows a space and a comment mark is a comment, except within quotes.
        let quoted = first.trim().strip_prefix('"').and_then(|rest| rest.rsplit_once('"'));
        let mut value = quoted.map_or_else(|| without_comment(first), |(inside, _)| inside).to_owned();
        let continues = |next: &&str| {
            let is_own_setting = next.split_once('=').is_some_and(|(key, _)| !key.contains("://"));
            indent(next) > indent(line) && !is_own_setting
        };
        while let Some(next) = lines.next_if(continues) {
            value += &format!("\n    {}", without_comment(next));
        }
        if let Some(value) = edit_named(key.trim(), &value, edit) {
            let quote = if quoted.is_some() { "\"" } else { "" };
            edited += &format!("{}={quote}{value}{quote}\n", key.trim());
        }
    }
    edited
}

fn without_comment(line: &str) -> &str {
    [" #", " ;"].iter().fold(line, |text, mark| text.split(mark).next().unwrap_or(text)).trim()
}

/// uv's and Cargo's. A table is known by its `name`, or else by its own key.
fn edit_table(table: toml::Table, key: Option<&str>, edit: Edit<'_>) -> toml::Table {
    let owner = table.get("name").and_then(Value::as_str).or(key).map(str::to_owned);
    let entry =
        |(key, value): (String, Value)| edit_value(value, owner.as_deref(), &key, edit).map(|new| (key, new));
    table.into_iter().filter_map(entry).collect()
}

fn edit_value(value: Value, owner: Option<&str>, key: &str, edit: Edit<'_>) -> Option<Value> {
    match value {
        Value::String(value) => edit(Setting { owner, key, value: &value }).map(Value::String),
        Value::Table(table) => Some(Value::Table(edit_table(table, Some(key), edit))),
        Value::Array(items) => {
            let kept: Vec<_> =
                items.into_iter().filter_map(|item| edit_value(item, owner, key, edit)).collect();
            (!kept.is_empty()).then_some(Value::Array(kept))
        }
        other => Some(other),
    }
}

/// Maven's and NuGet's.
fn edit_xml(text: &str, edit: Edit<'_>) -> Result<String, String> {
    let document =
        Document::parse(text).map_err(|cause| format!("it is not XML at line {}", cause.pos().row))?;
    let mut changes = Vec::new();
    edit_node(document.root(), edit, &mut changes);
    let mut edited = text.to_owned();
    changes.into_iter().rev().for_each(|(range, new)| edited.replace_range(range, &new));
    Ok(edited)
}

fn edit_node(node: Node<'_, '_>, edit: Edit<'_>, changes: &mut Vec<(Range<usize>, String)>) {
    let (name, parent) = (node.tag_name().name(), node.parent().unwrap_or(node));
    let mut change = |new: Option<String>| changes.push((node.range(), new.unwrap_or_default()));
    if node.is_comment() {
        change(None);
    } else if ["servers", "packageSourceCredentials", "apikeys", "clientCertificates"].contains(&name) {
        node.children().for_each(|account| show_account(account, edit));
        change(None);
    } else if name == "proxy" && parent.has_tag_name("proxies") {
        change(edit_maven_proxy(node, edit));
    } else if let (Some(key), Some(value)) = (node.attribute("key"), node.attribute("value")) {
        let is_source = parent.has_tag_name("packageSources");
        let setting =
            Setting { owner: is_source.then_some(key), key: if is_source { "url" } else { key }, value };
        change(edit(setting).map(|new| {
            let attribute = |found: roxmltree::Attribute<'_, '_>| {
                let value = if found.name() == "value" { new.as_str() } else { found.value() };
                format!(" {}=\"{}\"", found.name(), escape(value))
            };
            format!("<{name}{} />", node.attributes().map(attribute).collect::<String>())
        }));
    } else if node.is_element() && node.has_children() && !node.children().any(|child| child.is_element()) {
        let (owner, value) = (field(parent, "id"), content(node));
        let new = edit(Setting { owner: owner.as_deref(), key: name, value: &value });
        change(new.map(|new| format!("<{name}>{}</{name}>", escape(&new))));
    } else {
        node.children().for_each(|child| edit_node(child, edit, changes));
    }
}

/// Passes on each part of a Maven `server`, or of a NuGet source's credentials.
fn show_account(account: Node<'_, '_>, edit: Edit<'_>) {
    let owner = field(account, "id").unwrap_or_else(|| account.tag_name().name().replace("_x0020_", " "));
    for part in account.descendants() {
        let name = part.tag_name().name();
        let (key, value) = match (part.attribute("key"), field(part, "name").zip(field(part, "value"))) {
            (Some(key), _) => (key, part.attribute("value").unwrap_or_default().to_owned()),
            (None, Some((header, value))) => (HEADER, format!("{header}: {value}")),
            _ if name == "username" || name == "password" => (name, content(part)),
            _ => continue,
        };
        edit(Setting { owner: Some(&owner), key, value: &value });
    }
}

/// Maven spreads a proxy's address over several elements.
fn edit_maven_proxy(proxy: Node<'_, '_>, edit: Edit<'_>) -> Option<String> {
    let part = |name: &str| field(proxy, name);
    if part("active").is_some_and(|active| active == "false") {
        return None;
    }
    let encoded = |name: &str| {
        let value = super::credentials::expand(&part(name)?);
        Some(percent_encoding::utf8_percent_encode(&value, percent_encoding::NON_ALPHANUMERIC).to_string())
    };
    let account =
        encoded("username").map(|user| format!("{user}:{}@", encoded("password").unwrap_or_default()));
    let port = part("port").unwrap_or_else(|| "8080".into());
    let address = format!("http://{}{}:{port}", account.unwrap_or_default(), part("host")?);
    let direct = part("nonProxyHosts").unwrap_or_default();
    edit(Setting { owner: None, key: "no_proxy", value: &direct.replace('|', ",").replace("*.", ".") });
    let new = Url::parse(&edit(Setting { owner: None, key: "proxy", value: &address })?).ok()?;
    let fields = [
        ("id", part("id")),
        ("protocol", part("protocol")),
        ("host", new.host_str().map(Into::into)),
        ("port", new.port_or_known_default().map(|port| port.to_string())),
        ("username", new.password().map(|_| new.username().into())),
        ("password", new.password().map(Into::into)),
        ("nonProxyHosts", part("nonProxyHosts")),
    ];
    let element =
        |(name, value): (&str, Option<String>)| Some(format!("<{name}>{}</{name}>", escape(&value?)));
    Some(format!("<proxy>{}</proxy>", fields.into_iter().filter_map(element).collect::<String>()))
}

fn field(node: Node<'_, '_>, name: &str) -> Option<String> {
    node.children().find(|child| child.has_tag_name(name)).map(content)
}

fn content(node: Node<'_, '_>) -> String {
    node.children().filter(Node::is_text).filter_map(|text| text.text()).collect::<String>().trim().to_owned()
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
