//! The tool definitions, which are the product's API, and the docs that describe it.

use std::fmt::Write;

use crate::support::*;

const BUDGET_BYTES: usize = 20_000;
const GENERATED_FROM_HERE: &str =
    "<!-- The rest is generated: UPDATE_DOCS=1 cargo test contract -->\n";

async fn tools() -> Vec<Value> {
    World::untouched().server().await.nobody().tools().await
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn the_definitions_are_as_reviewed_and_within_their_budget() {
    let tools = tools().await;
    let for_the_model = |tool: &Value| json!({ "name": tool["name"], "description": tool["description"], "inputSchema": tool["inputSchema"] });
    let bytes = Value::from_iter(tools.iter().map(for_the_model)).to_string().len();
    println!("{} tools in {bytes} bytes", tools.len());
    assert!(bytes < BUDGET_BYTES);
    // One line for each argument and each result, so that a change reads well in a diff.
    let mut snapshot = String::new();
    for tool in &tools {
        for (field, value) in tool.as_object().unwrap() {
            match value["properties"].as_object() {
                Some(properties) => {
                    writeln!(snapshot, "{field}, requiring {}", value["required"]).unwrap();
                    properties.iter().for_each(|(name, schema)| {
                        writeln!(snapshot, "  {name}: {schema}").unwrap()
                    });
                }
                None => writeln!(snapshot, "{field}: {value}").unwrap(),
            }
        }
        snapshot.push('\n');
    }
    insta::assert_snapshot!("tools", snapshot);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn the_tool_reference_is_the_registrys() {
    let path = in_project("docs/tools.md");
    let page = std::fs::read_to_string(&path).unwrap();
    let written = page.split_once(GENERATED_FROM_HERE).unwrap().0;
    let reference: String = tools().await.iter().map(section).collect();
    let current = format!("{written}{GENERATED_FROM_HERE}{reference}");
    if std::env::var("UPDATE_DOCS").is_ok() {
        return std::fs::write(path, current).unwrap();
    }
    assert!(page == current, "docs/tools.md is out of date; run UPDATE_DOCS=1 cargo test contract");
}

fn section(tool: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let mut section = format!(
        "\n### {}\n\n{}\n\n| Argument | Type | |\n|---|---|---|\n",
        text(&tool["name"]),
        text(&tool["description"])
    );
    let input = &tool["inputSchema"];
    for (name, schema) in
        input["properties"].as_object().unwrap().iter().filter(|it| it.0 != "idempotency_key")
    {
        let is_required = input["required"].as_array().is_some_and(|it| it.contains(&json!(name)));
        let item = schema.get("items").unwrap_or(schema);
        let kind = match item["enum"].as_array() {
            Some(values) if values[0] == "skateboarding" => "sport".into(),
            Some(values) => values.iter().map(text).collect::<Vec<_>>().join(", "),
            None => text(&item["type"]),
        };
        let (array, required) = (
            if item == schema { "" } else { "array of " },
            if is_required { " (required)" } else { "" },
        );
        writeln!(
            section,
            "| `{name}`{required} | {array}{kind} | {} |",
            text(&schema["description"])
        )
        .unwrap();
    }
    format!("{section}\nResult: {}.\n", fields(&tool["outputSchema"], true))
}

fn fields(schema: &Value, nested: bool) -> String {
    let common = [
        "success",
        "message",
        "replayed",
        "changeId",
        "stale",
        "approximate",
        "riderUnavailable",
        "clipped",
    ];
    let describe = |(name, field): (&String, &Value)| {
        let (inner, brackets) = field.get("items").map_or((field, ""), |items| (items, "[]"));
        match inner.get("properties") {
            Some(_) if nested => format!("`{name}{brackets}` ({})", fields(inner, false)),
            _ if nested => format!("`{name}{brackets}`"),
            _ => format!("{name}{brackets}"),
        }
    };
    let own = schema["properties"]
        .as_object()
        .unwrap()
        .iter()
        .filter(|it| !nested || !common.contains(&it.0.as_str()));
    own.map(describe).collect::<Vec<_>>().join(", ")
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn every_setting_of_the_server_is_documented() {
    let help = World::untouched().run_ok(&["serve", "--help"]).await;
    let page = std::fs::read_to_string(in_project("docs/configuration.md")).unwrap();
    let settings: Vec<_> = help.split(['<', '>']).skip(1).step_by(2).collect();
    assert!(settings.len() > 20);
    assert_eq!(
        settings.into_iter().filter(|it| !page.contains(&format!("`{it}`"))).collect::<Vec<_>>(),
        [""; 0]
    );
}
