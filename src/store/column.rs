//! How times, names and structured values are written to a column.

use jiff::Timestamp;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use serde::Serialize;
use serde::de::{DeserializeOwned, IntoDeserializer};

/// Unix seconds.
pub struct Time(pub Timestamp);

impl ToSql for Time {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        self.0.as_second().to_sql(column)
    }
}

impl FromSql for Time {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Timestamp::from_second(value.as_i64()?).map(Self).map_err(FromSqlError::other)
    }
}

pub struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        serde_json::to_string(&self.0)
            .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?
            .into_sql(column)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        // serde's message may quote the value, which is mail text.
        let unreadable = |_| FromSqlError::Other("a stored value has an unknown form".into());
        serde_json::from_slice(value.as_bytes()?).map(Self).map_err(unreadable)
    }
}

/// An enum without fields, under its serde name.
pub struct Name<T>(pub T);

impl<T: Serialize> ToSql for Name<T> {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        match serde_json::to_value(&self.0) {
            Ok(serde_json::Value::String(name)) => name.into_sql(column),
            _ => Err(rusqlite::Error::ToSqlConversionFailure("the value has no plain name".into())),
        }
    }
}

impl<T: DeserializeOwned> FromSql for Name<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        T::deserialize(value.as_str()?.into_deserializer())
            .map(Self)
            .map_err(FromSqlError::other::<serde::de::value::Error>)
    }
}
