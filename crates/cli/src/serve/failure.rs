//! Errors as HTTP replies.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::json;
use tenon_engine::{Code, Error, ErrorKind};

pub type Reply<T = Response> = Result<T, Failure>;

pub struct Failure {
    status: StatusCode,
    error: Box<Error>,
}

impl Failure {
    /// A request that the server turns down before the engine hears of it.
    pub fn refusal(status: StatusCode, code: Code, message: impl Into<String>, hint: &str) -> Self {
        Self { status, error: Box::new(code.error(message, hint)) }
    }

    pub fn bad_request(message: impl Into<String>) -> Self {
        let hint = "GET /api/openapi.json describes every request.";
        Self::refusal(StatusCode::BAD_REQUEST, Code::BadRequest, message, hint)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error.kind {
            ErrorKind::Input if error.code == Code::OverLimit => StatusCode::PAYLOAD_TOO_LARGE,
            ErrorKind::Input if error.code == Code::LocalOnly => StatusCode::FORBIDDEN,
            ErrorKind::Input => StatusCode::BAD_REQUEST,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Stopped => StatusCode::CONFLICT,
            ErrorKind::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self { status, error: Box::new(error) }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(json!({ "error": self.error }))).into_response();
        let advice = match self.status {
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
            StatusCode::TOO_MANY_REQUESTS => Some((header::RETRY_AFTER, "10")),
            _ => None,
        };
        response.headers_mut().extend(advice.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }
}
