//! Calls any operation by name with JSON, and describes them all in TypeScript and JSON Schema.

mod access;
mod bug_report;
pub mod schemas;
mod table;

use std::collections::BTreeMap;
use std::fmt::Write as _;

use futures_util::future::BoxFuture;
use itertools::Itertools as _;
use serde::Serialize;
use serde_json::Value;
use tenon_core::spec;
use ts_rs::{Config, TS, TypeVisitor};

pub use self::bug_report::BugReport;
use self::schemas::Generators;
use self::table::OPERATIONS;
use crate::{Caller, Code, Engine, Error, Result};

pub(crate) struct Operation {
    pub name: &'static str,
    pub call: fn(Engine, Value) -> BoxFuture<'static, Result<Value>>,
    /// Declares the request and the reply, and returns their names.
    pub declare: fn(&mut Declarations) -> [String; 2],
    pub schemas: fn(&mut Generators) -> [Value; 2],
}

pub(crate) fn parse<T: serde::de::DeserializeOwned>(operation: &str, request: Value) -> Result<T> {
    serde_json::from_value(request).map_err(|cause| {
        let message = format!("The request for {operation} is not valid: {cause}.");
        Code::BadRequest.error(message, "Correct that field and send it again.")
    })
}

impl Engine {
    /// Calls an operation by name, with its request as JSON.
    pub async fn call(&self, caller: Caller, name: &str, request: Value) -> Result<Value> {
        let Some(operation) = OPERATIONS.iter().find(|operation| operation.name == name) else {
            let hint = format!("Use one of: {}.", OPERATIONS.iter().map(|it| it.name).join(", "));
            return Err(Code::UnknownOperation.error(format!("There is no operation {name:?}."), hint));
        };
        (operation.call)(self.for_caller(caller), request).await
    }
}

pub(crate) struct Declarations {
    config: Config,
    /// By name, with the Rust type that claimed it.
    declared: BTreeMap<String, (&'static str, String)>,
}

impl Declarations {
    pub fn add<T: TS + 'static>(&mut self) -> String {
        self.visit::<T>();
        T::name(&self.config)
    }

    /// Declares a constant that holds the type's default.
    fn constant<T: TS + Default + Serialize + 'static>(&mut self, name: &str) -> String {
        let value = serde_json::to_string(&T::default()).expect("a default has only string keys");
        format!("export const {name}: {} = {value};\n", self.add::<T>())
    }

    /// What the plan's editor starts each new part of a spec from.
    fn blanks(&mut self) -> String {
        [
            self.constant::<spec::AgentSpec>("BLANK_AGENT"),
            self.constant::<spec::EvalSpec>("BLANK_EVAL"),
            self.constant::<spec::ForEach>("BLANK_FOR_EACH"),
            self.constant::<spec::Guardrail>("BLANK_GUARDRAIL"),
            self.constant::<spec::InputSpec>("BLANK_INPUT"),
            self.constant::<spec::Repeat>("BLANK_REPEAT"),
            self.constant::<spec::RuntimeSpec>("BLANK_RUNTIME"),
            self.constant::<spec::TaskSpec>("BLANK_TASK"),
            self.constant::<spec::ToolSpec>("BLANK_TOOL"),
        ]
        .concat()
    }
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        T::visit_generics(self);
        if T::output_path().is_none() {
            return;
        }
        let (name, rust) = (T::ident(&self.config), std::any::type_name::<T>());
        let declaration = format!("{}export {}", T::docs().unwrap_or_default(), T::decl(&self.config));
        if let Some((other, same)) = self.declared.get(&name) {
            assert_eq!(*same, declaration, "{rust} and {other} are both {name} in TypeScript");
            return;
        }
        self.declared.insert(name, (rust, declaration));
        T::visit_dependencies(self);
    }
}

/// Every operation, event and error as TypeScript, and the spec's defaults: `ui/src/backend/types.ts`.
pub fn typescript() -> String {
    let mut types =
        Declarations { config: Config::new().with_large_int("number"), declared: BTreeMap::new() };
    types.add::<Error>();
    types.add::<crate::events::Notice>();
    let mut table = String::new();
    for operation in OPERATIONS {
        let [request, reply] = (operation.declare)(&mut types);
        let _ = writeln!(table, "  {}: {{ request: {request}; reply: {reply} }};", operation.name);
    }
    let blanks = types.blanks();
    let mut text = String::from("// Generated from the engine's types by scripts/generate. Do not edit.\n\n");
    for (_, declaration) in types.declared.values() {
        let _ = writeln!(text, "{declaration}\n");
    }
    format!("{text}export type Operations = {{\n{table}}};\n\n{blanks}")
}
