//! Reads TOML, which Cargo's files are in, and JSON, which it answers in. One reader does both, as a JSON value
//! is a TOML one but for its colons. It accepts some faulty text, which Cargo then refuses in its own words.

use std::collections::BTreeMap;
use std::ops::Index;
use std::path::Path;

#[derive(Clone, Default, PartialEq)]
pub enum Value {
    #[default]
    Absent,
    Text(String),
    /// A number, a date, a boolean or null, as it is written.
    Word(String),
    List(Vec<Value>),
    Table(BTreeMap<String, Value>),
}

impl Index<&str> for Value {
    type Output = Self;

    fn index(&self, key: &str) -> &Self {
        static ABSENT: Value = Value::Absent;
        match self {
            Self::Table(table) => table.get(key).unwrap_or(&ABSENT),
            _ => &ABSENT,
        }
    }
}

impl Value {
    pub fn from_json(text: &str) -> Self {
        Reader { rest: text }.value().unwrap_or_default()
    }

    pub fn from_toml_file(path: &Path) -> Self {
        let text = crate::system::read(path);
        Reader { rest: text.trim_start_matches('\u{feff}') }.document().unwrap_or_default()
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn is_false(&self) -> bool {
        matches!(self, Self::Word(word) if word == "false")
    }

    pub fn is_present(&self) -> bool {
        *self != Self::Absent
    }

    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.items().iter().filter_map(Self::text)
    }

    pub fn entries(&self) -> Vec<(&str, &Self)> {
        match self {
            Self::Table(table) => table.iter().map(|(key, value)| (key.as_str(), value)).collect(),
            _ => Vec::new(),
        }
    }

    /// The value at a dotted key, made if need be. A list of tables stands for its last.
    fn place(&mut self, keys: &[String]) -> Option<&mut Self> {
        let Some((key, rest)) = keys.split_first() else { return Some(self) };
        if !self.is_present() {
            *self = Self::Table(BTreeMap::new());
        }
        match self {
            Self::Table(table) => table.entry(key.clone()).or_default().place(rest),
            Self::List(items) => items.last_mut()?.place(keys),
            _ => None,
        }
    }
}

struct Reader<'a> {
    rest: &'a str,
}

impl Reader<'_> {
    fn document(&mut self) -> Option<Value> {
        let (mut top, mut header) = (Value::Table(BTreeMap::new()), Vec::new());
        while self.skip_space() {
            if self.take("[[") {
                header = self.keys("]]")?;
                match top.place(&header)? {
                    Value::List(tables) => tables.push(Value::Absent),
                    first => *first = Value::List(vec![Value::Absent]),
                }
            } else if self.take("[") {
                header = self.keys("]")?;
                let table = top.place(&header)?;
                if !table.is_present() {
                    *table = Value::Table(BTreeMap::new());
                }
            } else {
                let keys = [header.clone(), self.keys("=")?].concat();
                *top.place(&keys)? = self.value()?;
            }
        }
        Some(top)
    }

    /// A dotted key, and what ends it.
    fn keys(&mut self, end: &str) -> Option<Vec<String>> {
        let mut keys = Vec::new();
        loop {
            self.skip_space();
            keys.push(match self.rest.chars().next()? {
                '"' | '\'' => self.string()?,
                _ => self.until(|c| !c.is_alphanumeric() && c != '-' && c != '_')?,
            });
            if !self.take(".") {
                return (self.take(end) || self.take(":")).then_some(keys);
            }
        }
    }

    fn value(&mut self) -> Option<Value> {
        if self.take("[") {
            let mut items = Vec::new();
            while !self.take("]") {
                items.push(self.value()?);
                self.take(",");
            }
            Some(Value::List(items))
        } else if self.take("{") {
            let mut table = Value::Table(BTreeMap::new());
            while !self.take("}") {
                let keys = self.keys("=")?;
                *table.place(&keys)? = self.value()?;
                self.take(",");
            }
            Some(table)
        } else if self.rest.starts_with(['"', '\'']) {
            self.string().map(Value::Text)
        } else {
            self.until(|c| ",]}#\n".contains(c)).map(Value::Word)
        }
    }

    fn string(&mut self) -> Option<String> {
        let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| self.rest.starts_with(quote))?;
        self.rest = &self.rest[quote.len()..];
        if quote.len() > 1 {
            self.rest = self.rest.strip_prefix("\r\n").or(self.rest.strip_prefix('\n')).unwrap_or(self.rest);
        }
        let mut text = String::new();
        // In a long string, quotes just before the closing three belong to the text.
        while !self.rest.starts_with(quote) || quote.len() > 1 && self.rest[1..].starts_with(quote) {
            match self.next()? {
                '\\' if quote.starts_with('"') => text.extend(self.escape()?),
                other => text.push(other),
            }
        }
        self.rest = &self.rest[quote.len()..];
        Some(text)
    }

    /// What follows a backslash. At the end of a line it stands for nothing.
    fn escape(&mut self) -> Option<Option<char>> {
        let letter = self.next()?;
        let digits = match letter {
            'x' => 2,
            'u' => 4,
            'U' => 8,
            _ if letter.is_whitespace() => {
                self.rest = self.rest.trim_start();
                return Some(None);
            }
            _ => {
                let mut known = "befnrt".chars().zip("\x08\x1b\x0c\n\r\t".chars());
                return Some(Some(
                    known.find(|(name, _)| *name == letter).map_or(letter, |(_, meant)| meant),
                ));
            }
        };
        let number = u32::from_str_radix(self.rest.get(..digits)?, 16).ok()?;
        self.rest = &self.rest[digits..];
        Some(char::from_u32(number))
    }

    fn next(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    /// At least one character.
    fn until(&mut self, ends: impl Fn(char) -> bool) -> Option<String> {
        let (word, rest) = self.rest.split_at(self.rest.find(ends).unwrap_or(self.rest.len()));
        self.rest = rest;
        (!word.is_empty()).then(|| word.trim_end().to_owned())
    }

    fn take(&mut self, token: &str) -> bool {
        self.skip_space();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    /// Skips comments too, and says whether anything is left.
    fn skip_space(&mut self) -> bool {
        self.rest = self.rest.trim_start();
        while self.rest.starts_with('#') {
            self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest).trim_start();
        }
        !self.rest.is_empty()
    }
}
