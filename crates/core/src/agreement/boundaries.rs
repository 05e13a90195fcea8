//! The values at the edges of a parameter's type, where readings of a request most often part.

use itertools::Itertools as _;

use crate::examples::literal::Literal;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Shape {
    Whole,
    Fraction,
    Text,
    Flag,
    List(Box<Shape>),
    Optional(Box<Shape>),
    Map,
    /// No values are made for it.
    Other,
}

impl Shape {
    /// From the type as Python or TypeScript writes it. Where that says too little, the `sample` decides.
    pub fn of(declared: Option<&str>, sample: Option<&Literal>) -> Self {
        let declared = declared.unwrap_or_default().trim().trim_start_matches("readonly ");
        let first = if let Some(Literal::List(items)) = sample { items.first() } else { None };
        let list = |inner| Self::List(Self::of(inner, first).into());
        if let Some(inner) = ["| None", "| null"].iter().find_map(|end| declared.strip_suffix(end)) {
            return Self::Optional(Self::of(Some(inner), sample).into());
        } else if let Some(inner) = declared.strip_suffix("[]") {
            return list(Some(inner));
        }
        let parts = declared.split_once(['[', '<']);
        let inner = parts.and_then(|(_, rest)| rest.strip_suffix([']', '>']));
        let outer = parts.map_or(declared, |(outer, _)| outer).rsplit('.').next().unwrap_or_default();
        match (&*outer.to_lowercase(), sample) {
            ("optional", _) => Self::Optional(Self::of(inner, sample).into()),
            ("list" | "sequence" | "iterable" | "array" | "readonlyarray", _)
            | ("", Some(Literal::List(_))) => list(inner),
            ("" | "number", Some(Literal::Number(digits))) if digits.contains('.') => Self::Fraction,
            ("int" | "number", _) | ("", Some(Literal::Number(_))) => Self::Whole,
            ("float", _) => Self::Fraction,
            ("str" | "string", _) | ("", Some(Literal::Text(_))) => Self::Text,
            ("bool" | "boolean", _) | ("", Some(Literal::Bool(_))) => Self::Flag,
            ("dict" | "mapping" | "record", _) => Self::Map,
            _ => Self::Other,
        }
    }

    pub fn fits(&self, value: &Literal) -> bool {
        match (self, value) {
            (Self::Optional(inner), _) => *value == Literal::Null || inner.fits(value),
            (Self::List(inner), Literal::List(items)) => items.iter().all(|item| inner.fits(item)),
            (Self::Whole | Self::Fraction, Literal::Number(_))
            | (Self::Text, Literal::Text(_))
            | (Self::Flag, Literal::Bool(_))
            | (Self::Map, Literal::Map(_))
            | (Self::Other, _) => true,
            _ => false,
        }
    }

    /// An ordinary value, for a function that no example or test calls with plain ones.
    pub fn usual(&self) -> Option<Literal> {
        match self {
            Self::Whole => Some(number(3)),
            Self::Fraction => Some(number(1.25)),
            Self::Text => Some(Literal::Text("ab".into())),
            Self::Flag => Some(Literal::Bool(true)),
            Self::List(inner) => Some(Literal::List(vec![inner.usual()?])),
            Self::Optional(inner) => inner.usual(),
            Self::Map | Self::Other => None,
        }
    }

    /// `limits` are the numbers that the request names.
    pub fn edges(&self, sample: &Literal, limits: &[i32]) -> Vec<Literal> {
        let around = limits.iter().flat_map(|limit| [*limit, limit - 1, limit + 1]);
        match (self, sample) {
            // Negative ones come last, since they are the likeliest to hang, which ends the run.
            (Self::Whole, _) => [0, 1, 2].into_iter().chain(around).chain([-2, -1]).map(number).collect(),
            (Self::Fraction, _) => {
                let all = [0.0, 1.0, 0.5, 2.5].into_iter().chain(limits.iter().map(|it| f64::from(*it)));
                all.chain([-2.5]).map(number).collect()
            }
            (Self::Flag, _) => vec![Literal::Bool(false), Literal::Bool(true)],
            (Self::Text, Literal::Text(text)) => {
                [String::new(), text.chars().take(1).collect(), text.to_uppercase()].map(Literal::Text).into()
            }
            (Self::List(inner), Literal::List(items)) => {
                let (one, reversed) =
                    (items.iter().take(1).cloned().collect_vec(), items.iter().rev().cloned());
                let mut lists = vec![Vec::new(), one.clone(), [&one[..], &one].concat(), reversed.collect()];
                if matches!(**inner, Self::Whole | Self::Fraction) {
                    lists.push([&[number(0), number(-2)], &items[..]].concat());
                }
                lists.into_iter().map(Literal::List).collect()
            }
            (Self::Optional(inner), _) => [vec![Literal::Null], inner.edges(sample, limits)].concat(),
            (Self::Map, _) => vec![Literal::Map(Vec::new())],
            _ => Vec::new(),
        }
    }
}

fn number(value: impl std::fmt::Debug) -> Literal {
    Literal::Number(format!("{value:?}"))
}
