//! No tool, resource, prompt or completion lets another rider, or nobody, at a rider's data.

use bson::doc;

use crate::support::*;

on_both_stores!(nothing_that_the_server_lists_reads_or_changes_another_riders_data);

/// In all of the owner's text, and in nothing that an intruder sends.
const SECRET: &str = "zebra";
const UNKNOWN_ID: &str = "0123456789abcdef01234567";

struct Owned {
    list: String,
    trick: String,
    change: String,
    fact: String,
    spot: String,
    session: String,
    own_spot: String,
}

/// The calls that an intruder who knew the owner's ids would try.
fn attempts(tool: &str, owned: &Owned) -> Vec<Value> {
    let Owned { list, trick, change, fact, spot, session, own_spot } = owned;
    match tool {
        "search_spots" => vec![
            json!({ "saved": true }),
            json!({ "query": "burnside" }),
            json!({ "near": "Denver" }),
        ],
        "get_spot" => vec![json!({ "id": spot }), json!({ "id": own_spot })],
        "tricks_at_spot" => vec![json!({ "spot_name": spot }), json!({ "spot_name": own_spot })],
        "search_trickipedia" => vec![json!({ "search": "kickflip" })],
        "get_trick" => vec![json!({ "id_or_slug": trick }), json!({ "id_or_slug": "ollie" })],
        "similar_tricks" => vec![json!({ "trick_name": "Heelflip", "limit": 50 })],
        "learning_path" => vec![
            json!({ "target_trick": "tre flip" }),
            json!({ "target_trick": "tre flip", "list_name": "Goals" }),
        ],
        "recommend_next_trick" => vec![json!({}), json!({ "list_name": "Goals" })],
        "search_events" | "search_films" => vec![json!({})],
        "get_event" => vec![json!({ "slug_or_id": list })],
        "films_featuring_trick" => vec![json!({ "trick_name": "Kickflip" })],
        "lookup_boardsport_knowledge" => vec![json!({ "query": "ankle" })],
        "get_user_tricklists" => {
            vec![json!({}), json!({ "list_id": list }), json!({ "list_name": "Goals" })]
        }
        "get_progress" | "recall_user_info" => vec![json!({})],
        "plan_session" => {
            vec![json!({}), json!({ "list_name": "Goals" }), json!({ "spot": own_spot })]
        }
        "get_sessions" => vec![
            json!({}),
            json!({ "trick_name": "Kickflip", "spot": spot }),
            json!({ "spot": "days" }),
        ],
        "log_session" => {
            vec![json!({ "replaces": session, "minutes": 5 }), json!({ "spot": own_spot })]
        }
        "add_spot" => vec![json!({ "name": "Ledge", "near": "Denver" })],
        "delete_session" => vec![json!({ "session_id": session })],
        "update_trick_status" => vec![
            json!({ "trick_id": trick, "status": "To Do" }),
            json!({ "trick_name": "Kickflip", "list_id": list, "status": "To Do" }),
            json!({ "trick_name": "Kickflip", "status": "To Do" }),
        ],
        "update_tricklist" => {
            vec![json!({ "list_id": list, "title": "Mine", "remove_tricks": [trick] })]
        }
        "delete_tricklist" => vec![json!({ "list_id": list }), json!({ "list_name": "Goals" })],
        "undo_change" => vec![json!({ "change_id": change })],
        "save_spot" => vec![
            json!({ "spot_id": spot, "saved": false }),
            json!({ "spot_id": own_spot, "saved": false }),
        ],
        "forget_user_info" => vec![json!({ "fact_id": fact }), json!({ "everything": true })],
        "add_trick_to_list" => vec![json!({ "list_id": list, "trick_name": "Indy" })],
        "create_tricklist" => {
            vec![json!({ "title": "Goals", "idempotency_key": "the owner's key" })]
        }
        "remember_user_info" => vec![json!({ "user_name": "Eve", "fact": "Is nosy" })],
        other => panic!("{other} has no case in the isolation test"),
    }
}

fn resource(pattern: &str, owned: &Owned) -> String {
    match pattern {
        "trickbook://rider/profile" | "trickbook://rider/lists" | "ui://trickbook/view.html" => {
            pattern.into()
        }
        "trickbook://rider/lists/{list_name}" => "trickbook://rider/lists/Goals".into(),
        "trickbook://tricks/{sport}/{trick}" => {
            format!("trickbook://tricks/skateboarding/{}", owned.trick)
        }
        "trickbook://rider/tricks.csv" | "schedule://current-activity" => pattern.into(),
        "schedule://{day}" => "schedule://monday".into(),
        "trickbook://spots/{id}" => format!("trickbook://spots/{}", owned.spot),
        "trickbook://knowledge/{sport}" => "trickbook://knowledge/surfing".into(),
        other => panic!("{other} has no case in the isolation test"),
    }
}

/// Every request that the server's own listings allow, as a method and its parameters.
async fn every_request(client: &Client, owned: &Owned) -> Vec<(&'static str, Value)> {
    let listed = async |method, field| {
        client.rpc(method, json!({})).await["result"][field].as_array().unwrap().clone()
    };
    let mut requests = Vec::new();
    let mut complete = |reference: Value, name: &str| {
        requests.push((
            "completion/complete",
            json!({ "ref": reference, "argument": { "name": name, "value": "" } }),
        ));
    };
    let (prompts, templates) = (
        listed("prompts/list", "prompts").await,
        listed("resources/templates/list", "resourceTemplates").await,
    );
    for prompt in &prompts {
        for argument in column(&prompt["arguments"], "name") {
            complete(json!({ "type": "ref/prompt", "name": prompt["name"] }), argument);
        }
    }
    for pattern in templates.iter().map(|template| template["uriTemplate"].as_str().unwrap()) {
        for variable in pattern.split(['{', '}']).skip(1).step_by(2) {
            complete(json!({ "type": "ref/resource", "uri": pattern }), variable);
        }
    }
    for prompt in &prompts {
        let arguments = if prompt["name"] == "learn_trick" {
            json!({ "trick": "tre flip" })
        } else {
            json!({})
        };
        requests.push(("prompts/get", json!({ "name": prompt["name"], "arguments": arguments })));
    }
    for listing in templates.iter().chain(&listed("resources/list", "resources").await) {
        let pattern = listing["uri"].as_str().or(listing["uriTemplate"].as_str()).unwrap();
        requests.push(("resources/read", json!({ "uri": resource(pattern, owned) })));
    }
    for tool in client.tools().await {
        let attempts = attempts(tool["name"].as_str().unwrap(), owned).into_iter();
        requests.extend(
            attempts.map(|it| ("tools/call", json!({ "name": tool["name"], "arguments": it }))),
        );
    }
    requests
}

async fn nothing_that_the_server_lists_reads_or_changes_another_riders_data(world: &World) {
    let server = world.seed().await.server().await;
    let owner = server.rider("owner");
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let spot =
        text(&owner.call("search_spots", json!({ "query": "burnside" })).await["results"][0]["id"]);
    let [list, trick, change, fact, session, own_spot] = [UNKNOWN_ID; 6].map(String::from);
    let unknown = Owned { list, trick, change, fact, spot: spot.clone(), session, own_spot };

    // What intruders are told while there is no owner at all is all that they may ever be told.
    let answers = async |intruder: &Client, owned: &Owned| {
        let mut answers = Vec::new();
        for (method, params) in every_request(intruder, owned).await {
            let mut answer = intruder.rpc(method, params.clone()).await;
            answer["id"].take();
            let is_fresh_write =
                params["name"] == "create_tricklist" && answer["result"]["isError"] == false;
            let answer = match is_fresh_write {
                true => answer["result"]["structuredContent"]["message"].to_string(),
                false => answer.to_string().replace(&owned.trick, UNKNOWN_ID),
            };
            assert!(!answer.contains(SECRET), "{params} leaked: {answer}");
            answers.push((params["name"].clone(), without_ids(&answer)));
        }
        answers
    };
    let expected = [
        answers(&server.rider("before"), &unknown).await,
        answers(&server.nobody(), &unknown).await,
    ];

    let create = json!({ "title": "Goals", "tricks": ["Kickflip", "zebra spin"], "is_public": true, "idempotency_key": "the owner's key" });
    let list = owner.call("create_tricklist", create).await;
    owner.call("create_tricklist", json!({ "title": "zebra days" })).await;
    let landing = json!({ "trick_name": "Kickflip", "status": "Complete", "notes": "zebra", "spot_id": spot });
    let change = owner.call("update_trick_status", landing).await;
    owner.call("save_spot", json!({ "spot_id": spot })).await;
    owner
        .call(
            "remember_user_info",
            json!({ "user_name": "zebra", "sports": ["snowboarding"], "fact": "zebra ankle" }),
        )
        .await;
    let fact = text(&owner.call("recall_user_info", json!({})).await["facts"][0]["id"]);
    let session = json!({ "spot": "zebra days", "tricks": [{ "name": "Kickflip", "landed": 1 }] });
    let session = text(&owner.call("log_session", session).await["sessionId"]);
    let own_spot = json!({ "name": "Ledge", "near": "Denver", "notes": "zebra" });
    let own_spot = text(&owner.call("add_spot", own_spot).await["spotId"]);
    let owned = Owned {
        session,
        own_spot,
        list: text(&list["listId"]),
        trick: text(&change["trickId"]),
        change: text(&change["changeId"]),
        fact,
        spot,
    };

    let collections = [
        "tricklists",
        "tricks",
        "spotlists",
        "companion_profiles",
        "mcp_receipts",
        "mcp_sessions",
        "mcp_spots",
        "mcp_diary_index",
        "mcp_trick_history",
    ];
    let mut before = Vec::new();
    for collection in collections {
        before.push(world.documents(collection).await);
    }
    for (intruder, expected) in
        [server.rider("OWNER"), server.nobody()].iter().zip(expected.clone())
    {
        for (answer, expected) in answers(intruder, &owned).await.into_iter().zip(expected) {
            assert_eq!(answer, expected);
        }
    }

    // The same goes for each kind of token, whichever rider it names in the header.
    let personal = world.token(&["holder"]).await;
    let revoked = world.token(&["owner"]).await;
    let bot = world.token(&["--service", "bot"]).await;
    let guarded = world.server_with(&[TOKEN_MODE]).await;
    guarded.chat(&bot, "tg-linked").link(&world.link_code("stranger").await).await;
    guarded.chat(&bot, "tg-revoked").link(&guarded.bearer(&revoked).new_code().await).await;
    assert_eq!(guarded.chat(&bot, "tg-revoked").book().await, owner.book().await);
    world.run_ok(&["token", "revoke", &revoked]).await;
    for intruder in [
        guarded.chat(&personal, "owner"),
        guarded.chat(&bot, "tg-owner"),
        guarded.chat(&bot, "tg-linked"),
        guarded.chat(&bot, "tg-revoked"),
    ] {
        assert_eq!(answers(&intruder, &owned).await, expected[0]);
    }
    guarded.bearer(&revoked).until_status(401).await;
    for (method, params) in every_request(&owner, &owned).await {
        assert_eq!(guarded.bearer(&revoked).send(method, params.clone()).await.status(), 401);
        assert_eq!(guarded.chat(&bot, "owner").send(method, params).await.status(), 403);
    }

    // The app lets anyone put any row's id into their own list.
    let row = bson::oid::ObjectId::parse_str(&owned.trick).unwrap();
    let forged = doc! { "name": "Forged", "user": { "$ref": "users", "$id": "forger" }, "tricks": [{ "_id": row }] };
    world.put("tricklists", forged).await;
    let forger = server.rider("forger");
    assert_eq!(forger.book().await, ["Forged: "]);
    forger
        .fail(
            "not_found",
            "update_trick_status",
            json!({ "trick_id": owned.trick, "status": "To Do" }),
        )
        .await;
    forger.call("delete_tricklist", json!({ "list_name": "Forged" })).await;

    for (collection, before) in collections.into_iter().zip(before) {
        let after = world.documents(collection).await;
        assert!(before.iter().all(|document| after.contains(document)), "{collection} changed");
    }
}

/// An intruder's own new records get new ids and dates each time.
fn without_ids(answer: &str) -> String {
    let is_volatile = |word: &&str| {
        word.len() >= 16 && word.chars().all(|it| it.is_ascii_hexdigit() || "-:.TZ".contains(it))
    };
    answer.split(['"', '\\']).filter(|word| !is_volatile(word)).collect()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn nobody_is_refused_by_every_tool_that_is_not_the_catalogues() {
    let world = World::sqlite().await;
    let server = world.server().await;
    let catalog = server.nobody().with("x-mcp-toolsets", "catalog").tools().await;
    for tool in server.nobody().tools().await.iter().filter(|tool| !catalog.contains(tool)) {
        for nobody in
            [server.nobody(), server.rider(""), server.rider("null"), server.rider("undefined")]
        {
            nobody.fail("unauthenticated", tool["name"].as_str().unwrap(), json!({})).await;
        }
    }
}
