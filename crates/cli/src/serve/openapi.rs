//! The OpenAPI document, made from the table of routes and the engine's types.

use axum::http::Method;
use serde_json::{Value, json};
use tenon_engine::api::schemas::Schemas;

use super::access;
use super::routes::{self, Route};

pub fn document(schemas: &Schemas) -> Value {
    let mut paths = json!({});
    let mut add = |method: Method, path: &str, mut operation: Value| {
        let id = path.contains("{id}").then(|| {
            let description = "A project's id, the start of it or its name; under /api/runs, also a run's id.";
            json!({ "name": "id", "in": "path", "required": true, "description": description, "schema": { "type": "string" } })
        });
        let others = operation["parameters"].as_array().cloned().unwrap_or_default();
        operation["parameters"] = id.into_iter().chain(others).collect();
        operation["responses"]["default"] = json!({ "$ref": "#/components/responses/Failure" });
        if access::takes_ticket(&method, path) {
            operation["security"] = json!([{ "token": [] }, { "ticket": [] }]);
        }
        paths[path][method.as_str().to_lowercase()] = operation;
    };
    routes::all(schemas).for_each(|route| add(route.method.clone(), &route.path, describe(&route, schemas)));
    own_routes().into_iter().for_each(|(method, path, operation)| add(method, path, operation));

    let failure =
        json!({ "type": "object", "required": ["error"], "properties": { "error": named("Error") } });
    json!({
        "openapi": "3.1.0",
        "info": { "title": "Tenon", "version": env!("CARGO_PKG_VERSION"), "description": env!("CARGO_PKG_DESCRIPTION") },
        "security": [{ "token": [] }],
        "paths": paths,
        "components": {
            "securitySchemes": {
                "token": { "type": "http", "scheme": "bearer", "description": "What `tenon serve` printed." },
                "ticket": { "type": "apiKey", "in": "query", "name": "ticket", "description": "From POST /api/tickets." },
            },
            "responses": { "Failure": reply("What went wrong, and what to do next.", failure) },
            "schemas": schemas.types,
        },
    })
}

fn describe(Route { method, path, operation }: &Route, schemas: &Schemas) -> Value {
    let is_call = path.strip_prefix("/api/") == Some(operation.name);
    let mut described = json!({
        "operationId": if is_call { format!("call_{}", operation.name) } else { operation.name.into() },
        "summary": operation.name.replace('_', " "),
        "tags": [if is_call { "operations" } else { path.split('/').nth(2).unwrap_or_default() }],
        "responses": { "200": reply("The operation's reply.", operation.reply.clone()) },
    });
    let mut request = schemas.resolve(&operation.request).clone();
    if path.contains("{id}") {
        request["properties"].as_object_mut().map(|fields| fields.shift_remove("id"));
        request["required"].as_array_mut().into_iter().for_each(|names| names.retain(|name| name != "id"));
    }
    let required = request["required"].as_array().cloned().unwrap_or_default();
    if routes::has_body(method) {
        let schema = if path.contains("{id}") { &request } else { &operation.request };
        described["requestBody"] =
            json!({ "required": !required.is_empty(), "content": as_json(schema.clone()) });
    } else {
        let fields = request["properties"].as_object().into_iter().flatten();
        described["parameters"] =
            fields.map(|(name, schema)| query(name, schema, required.contains(&json!(name)))).collect();
    }
    described
}

/// The routes that are not one of the engine's operations with a JSON reply.
fn own_routes() -> [(Method, &'static str, Value); 5] {
    let number = json!({ "type": "integer", "minimum": 0 });
    let ticket = schemars::schema_for!(routes::Ticket).to_value();
    let zip = json!({ "description": "The same bytes as `tenon export --zip`.", "content": { "application/zip": {} } });
    let events =
        reply("Each message is one event. The server closes the socket at the run's end.", named("Event"));
    let notices =
        reply("Each message is a list of notices.", json!({ "type": "array", "items": named("Notice") }));
    let route = |id: &str, tag: &str, summary: &str, parameters: &[&str], responses: Value| {
        let parameters: Vec<_> = parameters.iter().map(|name| query(name, &number, false)).collect();
        json!({ "operationId": id, "summary": summary, "tags": [tag], "parameters": parameters, "responses": responses })
    };
    let (ticket, document) =
        (reply("A ticket.", ticket), reply("This document.", json!({ "type": "object" })));
    let replay = "a WebSocket of a run's events, from the one after number `after`";
    [
        (
            Method::GET,
            "/api/projects/{id}/zip",
            route("download_zip", "projects", "download a ZIP", &["version"], json!({ "200": zip })),
        ),
        (
            Method::GET,
            "/api/runs/{id}/stream",
            route("stream_run", "runs", replay, &["after"], json!({ "101": events })),
        ),
        (
            Method::GET,
            "/api/notices",
            route(
                "stream_notices",
                "server",
                "a WebSocket of all that happens",
                &[],
                json!({ "101": notices }),
            ),
        ),
        (
            Method::POST,
            "/api/tickets",
            route("issue_ticket", "server", "get a one-use ticket", &[], json!({ "200": ticket })),
        ),
        (
            Method::GET,
            "/api/openapi.json",
            route("get_openapi", "server", "describe the API", &[], json!({ "200": document })),
        ),
    ]
}

fn query(name: &str, schema: &Value, required: bool) -> Value {
    json!({ "name": name, "in": "query", "required": required, "schema": schema })
}

fn reply(description: &str, schema: Value) -> Value {
    json!({ "description": description, "content": as_json(schema) })
}

fn as_json(schema: Value) -> Value {
    json!({ "application/json": { "schema": schema } })
}

fn named(name: &str) -> Value {
    json!({ "$ref": format!("#/components/schemas/{name}") })
}
