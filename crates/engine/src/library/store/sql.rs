//! SQLite's values and errors, in Tenon's terms.

use std::path::Path;

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef};
use rusqlite::{CachedStatement, Connection, ErrorCode, OptionalExtension as _, Params, Row, ToSql};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Code, Error, ErrorAction};

/// Why work on the database ended early.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error(transparent)]
    Sql(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("{0}")]
    Damaged(String),
    #[error(transparent)]
    Refused(#[from] Error),
}

pub(crate) type Outcome<T> = Result<T, Fault>;

impl Fault {
    fn is_damage(&self) -> bool {
        use ErrorCode::{DatabaseCorrupt, NotADatabase};
        use rusqlite::Error::*;
        match self {
            Self::Damaged(_) => true,
            Self::Sql(FromSqlConversionFailure(..) | InvalidColumnType(..)) => true,
            Self::Sql(Utf8Error(..) | IntegralValueOutOfRange(..)) => true,
            Self::Sql(cause) => matches!(cause.sqlite_error_code(), Some(DatabaseCorrupt | NotADatabase)),
            _ => false,
        }
    }

    /// Says where the damage is, if this is damage.
    pub fn at(self, place: impl FnOnce() -> String) -> Self {
        if self.is_damage() { Self::Damaged(format!("{} ({self})", place())) } else { self }
    }

    /// The error that the user sees, for the database at `path`.
    pub fn explain(self, path: &Path) -> Error {
        use ErrorCode::*;
        use std::io::ErrorKind::{QuotaExceeded, StorageFull};

        let place = path.display();
        let damaged = |cause: &dyn std::fmt::Display| {
            let message = format!("The library {place} is damaged: {cause}. It was left as it is.");
            let hint =
                "Restore a backup with `tenon library restore FILE`, or move that file away to start afresh.";
            Code::LibraryDamaged.error(message, hint).with_action(ErrorAction::RestoreBackup)
        };
        let full = || {
            let message = format!("The disk that holds the library {place} is full. Nothing was changed.");
            let hint = "Free some space, as `tenon trash empty` does, and try again.";
            Code::DiskFull.error(message, hint).with_action(ErrorAction::FreeSpace)
        };
        let unwritable = |cause: &dyn std::fmt::Display| {
            let message = format!("Cannot write to the library {place}: {cause}. Nothing was changed.");
            let hint = "Check that you have permission to write to it and to its folder, or set TENON_HOME to another.";
            Code::LibraryUnwritable.error(message, hint)
        };
        match self {
            Self::Refused(error) => error,
            Self::Damaged(cause) => damaged(&cause),
            Self::Io(cause) if matches!(cause.kind(), StorageFull | QuotaExceeded) => full(),
            Self::Io(cause) => unwritable(&cause),
            Self::Sql(_) if self.is_damage() => damaged(&self),
            Self::Sql(cause) => match cause.sqlite_error().map(|error| (error.code, error.extended_code)) {
                Some((DiskFull, _) | (_, rusqlite::ffi::SQLITE_IOERR_SHMSIZE)) => full(),
                Some((ReadOnly | CannotOpen | PermissionDenied, _)) => {
                    unwritable(&"it or its folder is read-only")
                }
                Some((SystemIoFailure, _)) => Code::LibraryIo.error(
                    format!("The disk failed while Tenon used the library {place}: {cause}."),
                    "Check that the disk is connected and has space, and try again.",
                ),
                Some((DatabaseBusy | DatabaseLocked | FileLockingProtocolFailed, _)) => Code::LibraryBusy
                    .error(
                        format!("Another program has held the library {place} for too long."),
                        "Close it and try again.",
                    ),
                _ => Error::internal(format_args!("The library {place} gave an unexpected error: {cause}.")),
            },
        }
    }
}

/// Statements in one call, prepared once for each connection.
pub(crate) trait Queries {
    fn statement(&self, sql: &str) -> rusqlite::Result<CachedStatement<'_>>;

    fn run(&self, sql: &str, params: impl Params) -> Outcome<usize> {
        Ok(self.statement(sql)?.execute(params)?)
    }

    fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Outcome<Vec<T>> {
        Ok(self.statement(sql)?.query_map(params, read)?.collect::<rusqlite::Result<_>>()?)
    }

    fn row<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Outcome<Option<T>> {
        Ok(self.statement(sql)?.query_row(params, read).optional()?)
    }

    fn column<T: FromSql>(&self, sql: &str, params: impl Params) -> Outcome<Vec<T>> {
        self.rows(sql, params, |row| row.get(0))
    }

    /// The first value, unless there is no row or it is null.
    fn maybe<T: FromSql>(&self, sql: &str, params: impl Params) -> Outcome<Option<T>> {
        Ok(self.row(sql, params, |row| row.get(0))?.flatten())
    }

    fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Outcome<T> {
        self.row(sql, params, |row| row.get(0))?.ok_or_else(missing_row)
    }
}

pub(crate) fn missing_row() -> Fault {
    Fault::Damaged("a row is missing".into())
}

impl Queries for Connection {
    fn statement(&self, sql: &str) -> rusqlite::Result<CachedStatement<'_>> {
        self.prepare_cached(sql)
    }
}

/// A column that holds JSON.
pub(crate) struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        let text = serde_json::to_string(&self.0);
        Ok(text.map_err(|cause| rusqlite::Error::ToSqlConversionFailure(cause.into()))?.into())
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}

/// A column that holds what JSON would write as a string: an enum's name, or a path.
pub(crate) struct Word<T>(pub T);

impl<T: Serialize> ToSql for Word<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        match serde_json::to_value(&self.0) {
            Ok(Value::String(word)) => Ok(word.into()),
            other => Err(rusqlite::Error::ToSqlConversionFailure(format!("{other:?} is no word").into())),
        }
    }
}

impl<T: DeserializeOwned> FromSql for Word<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_value(value.as_str()?.into()).map(Self).map_err(FromSqlError::other)
    }
}

/// Reads a JSON column. Null is read as JSON's null, so it suits an `Option`.
pub(crate) fn json<T: DeserializeOwned>(row: &Row, column: &str) -> rusqlite::Result<T> {
    match row.get::<_, Option<Json<T>>>(column)? {
        Some(Json(value)) => Ok(value),
        None => Ok(Json::column_result(ValueRef::Text(b"null"))?.0),
    }
}

pub(crate) fn word<T: DeserializeOwned>(row: &Row, column: &str) -> rusqlite::Result<T> {
    Ok(row.get::<_, Word<T>>(column)?.0)
}
