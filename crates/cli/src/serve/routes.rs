//! Which address calls which operation, and how a request is put together from it.

use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query, Request, State};
use axum::http::{Method, StatusCode, header};
use axum::response::IntoResponse as _;
use axum::routing::{MethodFilter, get, on, post};
use axum::{Json, Router, middleware};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::Deserialize;
use serde_json::{Map, Value};
use tenon_engine::api::schemas::{OperationSchemas, Schemas};
use tenon_engine::library::WhichVersion;
use tenon_engine::{Code, Error};

use super::failure::{Failure, Reply};
use super::{Shared, access, openapi, page, streams};

/// The addresses of projects, runs and settings. Every operation is also `POST /api/NAME`.
const RESOURCES: [(Method, &str, &str); 18] = [
    (Method::GET, "/api/projects", "list_projects"),
    (Method::GET, "/api/projects/{id}", "get_project"),
    (Method::PATCH, "/api/projects/{id}", "update_project"),
    (Method::DELETE, "/api/projects/{id}", "trash_project"),
    (Method::GET, "/api/projects/{id}/file", "read_file"),
    (Method::GET, "/api/projects/{id}/versions", "list_versions"),
    (Method::GET, "/api/projects/{id}/diff", "compare_versions"),
    (Method::POST, "/api/projects/{id}/verify", "verify"),
    (Method::POST, "/api/projects/{id}/answers", "answer_questions"),
    (Method::GET, "/api/runs", "list_runs"),
    (Method::POST, "/api/runs", "start_run"),
    (Method::GET, "/api/runs/{id}", "get_run"),
    (Method::GET, "/api/runs/{id}/events", "run_events"),
    (Method::POST, "/api/runs/{id}/cancel", "cancel_run"),
    (Method::POST, "/api/runs/{id}/resume", "resume_run"),
    (Method::POST, "/api/runs/{id}/guide", "guide_run"),
    (Method::GET, "/api/settings", "get_settings"),
    (Method::PATCH, "/api/settings", "set_settings"),
];

pub struct Route<'a> {
    pub method: Method,
    pub path: String,
    pub operation: &'a OperationSchemas,
}

/// Whether the request's fields are in a JSON body, and not in the query.
pub fn has_body(method: &Method) -> bool {
    matches!(*method, Method::POST | Method::PATCH)
}

pub fn all(schemas: &Schemas) -> impl Iterator<Item = Route<'_>> {
    let resources = RESOURCES.into_iter().map(|(method, path, name)| Route {
        method,
        path: path.into(),
        operation: schemas.operation(name).expect("each resource names an operation"),
    });
    let calls = schemas.operations.iter();
    resources.chain(calls.map(|operation| Route {
        method: Method::POST,
        path: format!("/api/{}", operation.name),
        operation,
    }))
}

pub fn router(server: Shared) -> Router {
    let mut router = Router::new()
        .route(
            "/api/openapi.json",
            get(async |State(server): State<Shared>| Json(openapi::document(&server.schemas))),
        )
        .route("/api/tickets", post(ticket))
        .route("/api/notices", get(streams::notices))
        .route("/api/runs/{id}/stream", get(streams::run))
        .route("/api/projects/{id}/zip", get(zip));
    for Route { method, path, operation } in all(&server.schemas) {
        let (name, filter) =
            (operation.name, MethodFilter::try_from(method).expect("the methods are the usual ones"));
        let handler = move |State(server), id, query, request| call(server, name, id, query, request);
        router = router.route(&path, on(filter, handler));
    }
    router
        .method_not_allowed_fallback(async |method: Method| {
            let (message, hint) =
                (format!("This address does not take {method}."), "The Allow header lists what it takes.");
            Failure::refusal(StatusCode::METHOD_NOT_ALLOWED, Code::WrongMethod, message, hint)
        })
        .fallback(page::serve)
        .layer(middleware::from_fn_with_state(server.clone(), access::guard))
        .with_state(server)
}

pub type Id = Result<Path<String>, PathRejection>;
pub type Fields<T> = Result<Query<T>, QueryRejection>;

pub fn unreadable(cause: impl std::fmt::Display) -> Failure {
    Failure::bad_request(format!("The address is not valid. {cause}."))
}

async fn call(
    server: Shared,
    name: &'static str,
    id: Result<Option<Path<String>>, PathRejection>,
    query: Fields<Vec<(String, String)>>,
    request: Request,
) -> Reply<Json<Value>> {
    let (id, Query(query), (head, body)) =
        (id.map_err(unreadable)?, query.map_err(unreadable)?, request.into_parts());
    let mut fields = if !has_body(&head.method) {
        from_query(&server.schemas, name, query)?
    } else if query.is_empty() {
        from_body(&access::read_body(head.uri.path(), body).await?)?
    } else {
        return Err(Failure::bad_request(
            "This request's fields belong in its JSON body, not in the address.",
        ));
    };
    fields.extend(id.map(|Path(id)| ("id".to_owned(), id.into())));
    Ok(Json(server.slots.call(&server.engine, name, Value::Object(fields)).await?))
}

fn from_body(bytes: &[u8]) -> Reply<Map<String, Value>> {
    // Windows PowerShell starts the files that it writes with a byte order mark.
    let bytes = str::from_utf8(bytes).map_or(bytes, |text| tenon_engine::without_bom(text).as_bytes());
    match serde_json::from_slice(if bytes.trim_ascii().is_empty() { b"{}" } else { bytes }) {
        Ok(Value::Object(fields)) => Ok(fields),
        Ok(_) => Err(Failure::bad_request("The body is not a JSON object.")),
        Err(cause) => Err(Failure::bad_request(format!("The body is not JSON in UTF-8: {cause}."))),
    }
}

/// A query holds only text, so the request's schema says which fields are numbers and booleans.
fn from_query(schemas: &Schemas, name: &str, query: Vec<(String, String)>) -> Reply<Map<String, Value>> {
    let request = schemas.operation(name).map(|operation| schemas.resolve(&operation.request));
    let field = |(name, text): (String, String)| {
        let known = request.and_then(|request| request["properties"].get(&name));
        let kind = &known
            .ok_or_else(|| Failure::bad_request(format!("This request has no field {name:?}.")))?["type"];
        let is_literal =
            matches!(kind.get(0).unwrap_or(kind).as_str(), Some("integer" | "number" | "boolean"));
        let literal = serde_json::from_str(&text).ok().filter(|_| is_literal);
        Ok((name, literal.unwrap_or(Value::String(text))))
    };
    query.into_iter().map(field).collect()
}

#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Ticket {
    ticket: String,
    /// How long it can be used for.
    seconds: u64,
}

async fn ticket(State(server): State<Shared>) -> Reply<Json<Ticket>> {
    Ok(Json(Ticket { ticket: server.access.issue_ticket()?, seconds: access::TICKET_LIFE.as_secs() }))
}

#[derive(Deserialize)]
struct Version {
    version: Option<u32>,
}

async fn zip(State(server): State<Shared>, id: Id, query: Fields<Version>) -> Reply {
    let request = WhichVersion { id: id.map_err(unreadable)?.0, version: query.map_err(unreadable)?.version };
    let download = server.engine.download_project(request).await?;
    let name: String = url::form_urlencoded::byte_serialize(download.file_name.as_bytes()).collect();
    let name = name.replace('+', "%20");
    let headers = [
        (header::CONTENT_TYPE, "application/zip".to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\"; filename*=UTF-8''{name}")),
        (header::HeaderName::from_static("tenon-conflicts"), download.conflicts.len().to_string()),
    ];
    Ok((headers, BASE64_STANDARD.decode(download.base64).map_err(Error::internal)?).into_response())
}
