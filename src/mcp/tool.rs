//! A typed function, made into a tool.

use std::sync::Arc;

use futures_util::{FutureExt, future::BoxFuture};
use rmcp::model::{self, JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{Access, Toolset, arguments, call::Call, schema, view};
use crate::domain::{Failure, Result, limits::KEY_CHARS};

const KEY: &str = "idempotency_key";

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Reads,
    Adds,
    /// May remove or overwrite what a rider has written.
    Alters,
}

pub struct About {
    pub name: &'static str,
    pub title: &'static str,
    pub toolset: Toolset,
    pub effect: Effect,
    /// Says when to pick the tool.
    pub description: &'static str,
}

type Handler = dyn Fn(Call, JsonObject) -> BoxFuture<'static, Result<Value>> + Send + Sync;

pub struct Tool {
    pub about: About,
    pub definition: model::Tool,
    handler: Box<Handler>,
}

impl About {
    pub fn runs<A, R, F>(self, run: fn(Call, A) -> F) -> Tool
    where
        A: DeserializeOwned + JsonSchema + Send + 'static,
        R: Serialize + JsonSchema,
        F: Future<Output = Result<R>> + Send + 'static,
    {
        let (mut input, mut output) = (schema::input::<A>(), schema::output::<R>());
        if self.effect != Effect::Reads {
            let description = "One per intended action, the same on a retry.";
            let key =
                json!({ "type": "string", "maxLength": KEY_CHARS, "description": description });
            schema::add_property(&mut input, KEY, key);
        }
        if self.toolset == Toolset::Catalog {
            let description = "The database has been out of reach, so this may be out of date.";
            schema::add_property(
                &mut output,
                "stale",
                json!({ "type": "boolean", "description": description }),
            );
        }
        let annotations = ToolAnnotations::new()
            .read_only(self.effect == Effect::Reads)
            .destructive(self.effect == Effect::Alters)
            .idempotent(true)
            .open_world(false);
        let definition = model::Tool::new(self.name, self.description, input)
            .with_title(self.title)
            .with_raw_output_schema(Arc::new(output))
            .with_annotations(annotations);
        let handler = Box::new(move |call, cleaned| {
            async move {
                let result = run(call, arguments::parse(cleaned)?).await?;
                serde_json::to_value(result).map_err(Failure::internal)
            }
            .boxed()
        });
        Tool { about: self, definition, handler }
    }
}

impl Tool {
    pub fn with_view(self) -> Self {
        Self { definition: self.definition.with_meta(view::link()), ..self }
    }

    pub fn access(&self) -> Access {
        match (self.about.effect, self.about.toolset) {
            (Effect::Reads, Toolset::Catalog) => Access::Public,
            (Effect::Reads, _) => Access::Read,
            _ => Access::Write,
        }
    }

    pub async fn run(&self, mut call: Call, arguments: JsonObject) -> Result<Value> {
        let mut cleaned = arguments::clean(&self.definition.input_schema, arguments)?;
        if self.access() == Access::Write {
            let argument = cleaned.remove(KEY).and_then(|key| key.as_str().map(String::from));
            call.idempotency_key = call.caller.idempotency_key.clone().or(argument);
            if call.idempotency_key.as_ref().is_some_and(|key| key.chars().count() > KEY_CHARS) {
                let message =
                    format!("The Idempotency-Key header must be at most {KEY_CHARS} characters.");
                return Err(Failure::invalid(message));
            }
        }
        (self.handler)(call, cleaned).await
    }
}
