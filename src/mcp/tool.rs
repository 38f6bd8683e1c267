//! Makes a tool from a typed function. Its schemas, annotations and argument checks all follow from
//! the function's types, and so does the fingerprint of a write.

use std::sync::Arc;

use futures_util::{FutureExt, future::BoxFuture};
use rmcp::model::{self, JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{
    Access, Toolset, arguments,
    call::Call,
    fingerprint::Fingerprinter,
    pipeline::{RIDER_UNAVAILABLE_FIELD, STALE_FIELD},
    reply_size::CLIPPED_FIELD,
    schema, view,
    write_call::{WriteCall, WriteResult},
};
use crate::{
    domain::{Failure, Result, limits::KEY_CHARS},
    rider::IdempotencyKey,
};

const KEY_ARGUMENT: &str = "idempotency_key";

/// The parts of a tool's definition that its types cannot say.
pub struct ToolSpec {
    pub name: &'static str,
    pub title: &'static str,
    pub toolset: Toolset,
    /// Tells a model when to pick the tool.
    pub description: &'static str,
}

/// What a write tool may do. A host can ask for confirmation before a destructive one.
#[derive(Clone, Copy, PartialEq)]
pub enum WriteKind {
    Additive,
    /// It may remove or overwrite what a rider has written.
    Destructive,
}

pub struct Tool {
    pub name: &'static str,
    pub toolset: Toolset,
    pub access: Access,
    /// What `tools/list` sends.
    pub definition: model::Tool,
    handler: ToolHandler,
}

/// Takes arguments that have been cleaned.
type ToolHandler =
    Box<dyn Fn(Call, JsonObject) -> Result<BoxFuture<'static, Result<Value>>> + Send + Sync>;

impl ToolSpec {
    /// Makes a tool that changes nothing.
    pub fn reads<A, R, F>(self, run: fn(Call, A) -> F) -> Tool
    where
        A: DeserializeOwned + JsonSchema + 'static,
        R: Serialize + JsonSchema,
        F: Future<Output = Result<R>> + Send + 'static,
    {
        let handler =
            move |call, cleaned| Ok(with_json_result(run(call, arguments::parse(cleaned)?)));
        self.into_tool(None, schema::input::<A>(), schema::output::<R>(), Box::new(handler))
    }

    /// Makes a tool that changes a rider's data, and that takes an idempotency key.
    pub fn writes<A, R, F>(self, kind: WriteKind, run: fn(WriteCall, A) -> F) -> Tool
    where
        A: Serialize + DeserializeOwned + JsonSchema + 'static,
        R: JsonSchema,
        F: Future<Output = Result<WriteResult<R>>> + Send + 'static,
    {
        let mut input = schema::input::<A>();
        let description = "One per action, the same on a retry.";
        let key = json!({ "type": "string", "maxLength": KEY_CHARS, "description": description });
        schema::add_property(&mut input, KEY_ARGUMENT, key);

        let tool_name = self.name;
        let fingerprinter = Fingerprinter::new::<A>(tool_name);
        let handler = move |call: Call, mut cleaned: JsonObject| {
            let key = take_idempotency_key(&call, &mut cleaned)?;
            let arguments: A = arguments::parse(cleaned)?;
            let mut idempotency = None;
            if let Some(key) = key {
                let fingerprint = fingerprinter.fingerprint(&key, &arguments)?;
                idempotency = Some(IdempotencyKey { key, fingerprint });
            }
            Ok(with_json_result(run(WriteCall { call, tool_name, idempotency }, arguments)))
        };
        self.into_tool(Some(kind), input, schema::output::<WriteResult<R>>(), Box::new(handler))
    }

    fn into_tool(
        self,
        write_kind: Option<WriteKind>,
        input: JsonObject,
        mut output: JsonObject,
        handler: ToolHandler,
    ) -> Tool {
        let access = match (write_kind, self.toolset) {
            (Some(_), _) => Access::Write,
            (None, Toolset::Catalog) => Access::Public,
            (None, _) => Access::Read,
        };
        if self.toolset == Toolset::Catalog {
            let description = "The database has been out of reach, so this may be out of date.";
            add_flag(&mut output, STALE_FIELD, description);
            let description =
                "The rider's own data could not be read, so this is as for a stranger.";
            add_flag(&mut output, RIDER_UNAVAILABLE_FIELD, description);
        }
        add_flag(&mut output, CLIPPED_FIELD, "Long texts or arrays were cut to fit the reply.");

        let annotations = ToolAnnotations::new()
            .read_only(write_kind.is_none())
            .destructive(write_kind == Some(WriteKind::Destructive))
            .idempotent(true)
            .open_world(false);
        let definition = model::Tool::new(self.name, self.description, input)
            .with_title(self.title)
            .with_raw_output_schema(Arc::new(output))
            .with_annotations(annotations);
        Tool { name: self.name, toolset: self.toolset, access, definition, handler }
    }
}

impl Tool {
    /// Lets a host draw the tool's result in our view.
    pub fn with_view(self) -> Self {
        Self { definition: self.definition.with_meta(view::tool_meta()), ..self }
    }

    pub async fn run(&self, call: Call, arguments: JsonObject) -> Result<Value> {
        let cleaned = arguments::clean(&self.definition.input_schema, arguments)?;
        (self.handler)(call, cleaned)?.await
    }
}

fn with_json_result<R: Serialize>(
    running: impl Future<Output = Result<R>> + Send + 'static,
) -> BoxFuture<'static, Result<Value>> {
    running.map(|result| serde_json::to_value(result?).map_err(Failure::internal)).boxed()
}

/// Declares a result field that the pipeline may add.
fn add_flag(output: &mut JsonObject, field: &str, description: &str) {
    schema::add_property(output, field, json!({ "type": "boolean", "description": description }));
}

/// The header wins over the argument, because a host sets the header and a model the argument.
fn take_idempotency_key(call: &Call, cleaned: &mut JsonObject) -> Result<Option<String>> {
    let argument = cleaned.remove(KEY_ARGUMENT);
    let Some(header) = &call.caller.idempotency_key else {
        return Ok(argument.as_ref().and_then(Value::as_str).map(String::from));
    };
    if header.chars().count() > KEY_CHARS {
        let message = format!("The Idempotency-Key header must be at most {KEY_CHARS} characters.");
        return Err(Failure::invalid(message));
    }
    Ok(Some(header.clone()))
}
