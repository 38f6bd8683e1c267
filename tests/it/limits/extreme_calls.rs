//! A seeded property test. It drives everything that the server lists with arguments at and past
//! their limits, in several scripts, for a rider whose own data is as awkward.
//!
//! The cases come from the listings and their schemas, so a new tool needs nothing here.

use std::collections::BTreeMap;

use fastrand::Rng;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::*;

on_both_stores!(no_call_breaks_the_server_or_passes_the_limits_on_reply_and_memory);

const MEMORY_CAP_MEGABYTES: u64 = 200;
/// The limit of a text whose schema states none.
const TEXT_CHARS: usize = 2_000;
const ARRAY_ITEMS: usize = 100;

/// Each is repeated to make a text. They are slow to fold, long in UTF-8 or in JSON, or both.
const SCRIPTS: [&str; 9] = [
    "kickflip",
    "a b 1 ",
    "щж",
    "滑板公园",
    "สเก็ต",
    "\u{FDFA}",
    "㍿ﬃ½",
    "🛹e\u{301}\u{301}",
    "\"\\\u{1}",
];

async fn no_call_breaks_the_server_or_passes_the_limits_on_reply_and_memory(world: &World) {
    put_awkward_rider(world.seed().await).await;
    let server = world.server().await;
    let seed = if world.mongo.is_some() { 1 } else { 2 };
    let mut driver = CallDriver {
        server: &server,
        rider: server.rider("ana"),
        rng: Rng::with_seed(seed),
        script: SCRIPTS[0],
        known_values: BTreeMap::new(),
        is_past_a_limit: false,
    };
    for tool in ["get_user_tricklists", "search_spots", "search_trickipedia", "recall_user_info"] {
        let reply = driver.rider.call_until_settled(tool, &json!({})).await;
        driver.remember_values(&reply);
    }

    driver.drive_resources().await;
    driver.drive_prompts().await;
    // The destructive tools go last, so that the others meet the rider's data at its largest.
    let mut tools = driver.rider.tools().await;
    tools.sort_by_key(|tool| tool["annotations"]["destructiveHint"] == true);
    let mut tools_that_answered = 0;
    for tool in &tools {
        tools_that_answered += usize::from(driver.drive_tool(tool).await);
    }
    // If nearly every call were refused, the test would show little.
    assert!(tools_that_answered * 2 > tools.len(), "only {tools_that_answered} answered");
}

async fn put_awkward_rider(world: &World) {
    let text = |nth: usize, length| numbered_text(nth, SCRIPTS[nth % SCRIPTS.len()], length);
    let trick =
        |nth| doc! { "name": text(nth, 120), "notes": text(nth, 2_000), "checked": "Complete" };
    put_list(world, "ana", "Long", (0..150).map(trick).collect()).await;
    for nth in 0..100 {
        put_list(world, "ana", &text(nth, 120), vec![doc! { "name": "Kickflip" }]).await;
    }
    put_facts(world, "ana", &Vec::from_iter((0..110).map(|nth| text(nth, 500)))).await;
}

struct CallDriver<'a> {
    server: &'a Server,
    rider: Client,
    rng: Rng,
    /// The script of the call that is being made up.
    script: &'static str,
    /// Texts from earlier replies, by their field. They let a call get past `not_found`.
    known_values: BTreeMap<String, Vec<String>>,
    /// Whether the call that is being made up has an argument that must be refused.
    is_past_a_limit: bool,
}

impl CallDriver<'_> {
    /// Returns whether any call of the tool succeeded.
    async fn drive_tool(&mut self, tool: &Value) -> bool {
        let name = tool["name"].as_str().unwrap();
        let mut has_answered = false;
        for script in SCRIPTS.into_iter().chain(SCRIPTS) {
            self.script = script;
            self.is_past_a_limit = false;
            let arguments = self.value_for("", &tool["inputSchema"]);
            if arguments.to_string().len() > 250_000 {
                continue;
            }
            let context = format!("{name} {:.300}", arguments.to_string());

            // The client also checks a result against the tool's output schema.
            let outcome = self.rider.attempt(name, &arguments).await.expect(&context);
            let (Ok(reply) | Err(reply)) = &outcome;
            self.check(&reply.to_string(), &context);
            if self.is_past_a_limit {
                let code = &reply["code"];
                assert!(code == "invalid_argument" || code == "limit_exceeded", "{context}");
            }
            self.remember_values(reply);
            has_answered |= outcome.is_ok();
        }
        has_answered
    }

    async fn drive_resources(&mut self) {
        for resource in self.listed("resources/list", "resources").await {
            let params = json!({ "uri": resource["uri"] });
            if resource["mimeType"] != "text/csv" {
                self.request("resources/read", params).await;
                continue;
            }
            // A file is for a person and not for a model, so it has a limit of its own.
            let file = text_of(&self.rider.rpc("resources/read", params).await);
            assert!((MAX_REPLY_BYTES..=MAX_FILE_BYTES).contains(&file.len()), "{file:.300}");
            assert_memory_under(self.server, MEMORY_CAP_MEGABYTES, &resource["uri"]);
        }
        for template in self.listed("resources/templates/list", "resourceTemplates").await {
            let pattern = template["uriTemplate"].as_str().unwrap();
            let variables: Vec<_> = pattern.split(['{', '}']).skip(1).step_by(2).collect();
            for script in SCRIPTS {
                self.script = script;
                let mut uri = pattern.to_owned();
                for variable in &variables {
                    let value = self.text_for(variable, TEXT_CHARS);
                    let encoded = utf8_percent_encode(&value, NON_ALPHANUMERIC).to_string();
                    uri = uri.replace(&format!("{{{variable}}}"), &encoded);
                    self.complete(json!({ "type": "ref/resource", "uri": pattern }), variable)
                        .await;
                }
                self.request("resources/read", json!({ "uri": uri })).await;
            }
        }
        let unknown = format!("trickbook://{}", "x".repeat(100_000));
        self.request("resources/read", json!({ "uri": unknown })).await;
    }

    async fn drive_prompts(&mut self) {
        for prompt in self.listed("prompts/list", "prompts").await {
            let reference = json!({ "type": "ref/prompt", "name": prompt["name"] });
            for script in SCRIPTS {
                self.script = script;
                let mut arguments = json!({});
                for argument in prompt["arguments"].as_array().unwrap() {
                    let name = argument["name"].as_str().unwrap();
                    if argument["required"] == true || self.one_in(3) {
                        arguments[name] = self.text_for(name, TEXT_CHARS).into();
                        self.complete(reference.clone(), name).await;
                    }
                }
                let params = json!({ "name": prompt["name"], "arguments": arguments });
                self.request("prompts/get", params).await;
            }
        }
    }

    async fn complete(&mut self, reference: Value, argument: &str) {
        let length = [0, 1, TEXT_CHARS, 30_000][self.rng.usize(..4)];
        let typed: String = self.script.chars().cycle().take(length).collect();
        let params = json!({ "ref": reference, "argument": { "name": argument, "value": typed } });
        self.request("completion/complete", params).await;
    }

    async fn listed(&self, method: &str, field: &str) -> Vec<Value> {
        self.rider.rpc(method, json!({})).await["result"][field].as_array().unwrap().clone()
    }

    async fn request(&self, method: &str, params: Value) {
        let context = format!("{method} {:.300}", params.to_string());
        self.check(&text_of(&self.rider.rpc(method, params).await), &context);
    }

    fn check(&self, reply: &str, context: &str) {
        assert!(reply.len() <= MAX_REPLY_BYTES, "{} bytes for {context}", reply.len());
        assert!(!reply.contains(r#""code":"internal""#), "{reply:.300} for {context}");
        assert_memory_under(self.server, MEMORY_CAP_MEGABYTES, context);
    }

    fn value_for(&mut self, name: &str, schema: &Value) -> Value {
        if let Some(choices) = schema["enum"].as_array() {
            return choices[self.rng.usize(..choices.len())].clone();
        }
        let limit =
            |keyword: &str, default| schema[keyword].as_u64().map_or(default, |it| it as usize);
        match schema["type"].as_str().unwrap() {
            "object" => self.object_for(schema),
            "array" => {
                let length = self.size_near(limit("maxItems", ARRAY_ITEMS));
                // Only the array may pass its limit, or else a long one would nearly always fail.
                let max_chars = schema["items"]["maxLength"].as_u64().unwrap_or(400) as usize;
                let mut item = |nth| match schema["items"]["type"].as_str() {
                    Some("string") if schema["items"]["enum"].is_null() => {
                        numbered_text(nth, self.script, max_chars).into()
                    }
                    _ => self.value_for(name, &schema["items"]),
                };
                (0..length).map(&mut item).collect()
            }
            "string" => self.text_for(name, limit("maxLength", TEXT_CHARS)).into(),
            "boolean" => self.rng.bool().into(),
            _ => self.number_for(schema).into(),
        }
    }

    fn object_for(&mut self, schema: &Value) -> Value {
        let required = schema["required"].as_array().cloned().unwrap_or_default();
        let mut object = json!({});
        for (name, property) in schema["properties"].as_object().unwrap() {
            if required.contains(&json!(name)) || self.one_in(3) {
                object[name] = self.value_for(name, property);
            }
        }
        object
    }

    fn number_for(&mut self, schema: &Value) -> f64 {
        let Some(maximum) = schema["maximum"].as_f64() else { return 1e300 };
        if self.one_in(10) {
            self.is_past_a_limit = true;
            return maximum + 1.0;
        }
        if self.one_in(4) { schema["minimum"].as_f64().unwrap_or(0.0) } else { maximum }
    }

    fn text_for(&mut self, name: &str, max_chars: usize) -> String {
        if self.rng.bool()
            && let Some(known) = self.known_value_for(name)
        {
            return known;
        }
        let length = self.size_near(max_chars);
        let number = self.rng.usize(..1_000);
        // A space at the end would be trimmed, and so not count.
        numbered_text(number, self.script, length - 1) + "z"
    }

    /// Mostly the limit itself, and sometimes the least or just too many.
    fn size_near(&mut self, limit: usize) -> usize {
        if self.one_in(10) {
            self.is_past_a_limit = true;
            return limit + 1;
        }
        if self.one_in(4) { 1 } else { limit }
    }

    fn one_in(&mut self, chances: u32) -> bool {
        self.rng.u32(..chances) == 0
    }

    /// A value that may exist, going by the argument's name.
    fn known_value_for(&mut self, argument: &str) -> Option<String> {
        let field = match argument {
            "sport" => return Some("skateboarding".into()),
            "list_name" => return Some("Long".into()),
            "spot_name" => return Some("burnside".into()),
            "change_id" => "changeId",
            "list_id" => "lists",
            "trick_id" => "tricks",
            "fact_id" => "facts",
            "spot_id" | "id" => "results",
            "cursor" => "nextCursor",
            name if name.contains("trick") || name == "id_or_slug" => {
                return Some("Kickflip".into());
            }
            _ => return None,
        };
        let values = self.known_values.get(field)?;
        Some(values[self.rng.usize(..values.len().min(3))].clone())
    }

    /// Keeps each text under its field's name, and the id of each array item under the array's.
    fn remember_values(&mut self, reply: &Value) {
        for (field, value) in reply.as_object().into_iter().flatten() {
            let items = value.as_array().map_or(&[][..], Vec::as_slice);
            let ids = items.iter().filter_map(|item| item["id"].as_str());
            for text in ids.chain(value.as_str()) {
                self.known_values.entry(field.clone()).or_default().push(text.to_owned());
            }
            for item in items {
                self.remember_values(item);
            }
        }
    }
}
