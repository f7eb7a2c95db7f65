//! A deserialiser for parsed input, whose errors are in a user's words.

use std::fmt::Display;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, Deserializer, Expected, IntoDeserializer, Unexpected, Visitor};
use serde_json::Value;

use crate::text::{advise, excerpt};

/// Beyond this, a float may be a rounded form of another whole number.
const EXACT: f64 = (1u64 << 53) as f64;

/// It takes `2.0` for a whole number, and a choice's name in either letter case.
pub struct Input(pub Value);

macro_rules! whole_numbers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
            match self.0.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < EXACT) {
                Some(whole) => visitor.visit_i64(whole as i64),
                None => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for Input {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.0 {
            Value::Null => visitor.visit_unit(),
            Value::Bool(truth) => visitor.visit_bool(truth),
            Value::String(text) => visitor.visit_string(text),
            Value::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(whole), _) => visitor.visit_u64(whole),
                (_, Some(negative)) => visitor.visit_i64(negative),
                _ => visitor.visit_f64(number.as_f64().unwrap_or(f64::NAN)),
            },
            Value::Array(items) => {
                SeqDeserializer::new(items.into_iter().map(Self)).deserialize_any(visitor)
            }
            Value::Object(entries) => {
                let entries = entries.into_iter().map(|(key, value)| (key, Self(value)));
                MapDeserializer::new(entries).deserialize_any(visitor)
            }
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let given = self.0.as_str().map_or(self.0.to_string(), |text| text.trim().to_owned());
        let known = names.iter().find(|name| name.eq_ignore_ascii_case(&given));
        visitor.visit_enum(known.copied().unwrap_or(&given).into_deserializer())
    }

    whole_numbers!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64);
    whole_numbers!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);
    serde::forward_to_deserialize_any! {
        bool f32 f64 char str string bytes byte_buf unit unit_struct newtype_struct seq tuple
        tuple_struct map struct identifier ignored_any
    }
}

impl IntoDeserializer<'_, Fault> for Input {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Fault(String);

impl de::Error for Fault {
    fn custom<T: Display>(cause: T) -> Self {
        Self(cause.to_string())
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let expected = expected.to_string();
        let expected = match &expected[..] {
            "i64" => "a whole number",
            "u32" | "u64" | "usize" => "a whole number, 0 or more",
            "i16" => "a whole number from -32768 to 32767",
            "a nonzero u16" => "a whole number from 1 to 65535",
            "f32" | "f64" => "a finite number",
            "a sequence" => "a list",
            other if other.starts_with("struct ") => "keys and values",
            other => other,
        };
        let found = if found == Unexpected::Unit { Unexpected::Other("null") } else { found };
        Self(format!("expected {expected}, not {found}"))
    }

    fn invalid_value(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn unknown_field(key: &str, known: &[&str]) -> Self {
        Self(format!("unknown key `{}`: {}", excerpt(key), advise(key, known)))
    }

    fn unknown_variant(name: &str, known: &[&str]) -> Self {
        Self(format!("unknown value `{}`: {}", excerpt(name), advise(name, known)))
    }
}
