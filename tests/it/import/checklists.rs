//! `rider import` and `rider export --format csv`.

use super::{assert_says, sample};
use crate::support::{Ran, World, json};

on_both_stores!(
    a_markdown_checklist_becomes_the_riders_lists_and_can_be_undone,
    the_export_is_safe_in_a_spreadsheet_and_reads_back_whole,
);

async fn attempt(world: &World, rider: &str, name: &str, content: &str, flags: &[&str]) -> Ran {
    let file = world.folder.path().join(name);
    std::fs::write(&file, content).unwrap();
    world.run(&[&["rider", "import", rider, file.to_str().unwrap()], flags].concat(), &[]).await
}

async fn import(world: &World, rider: &str, name: &str, content: &str, flags: &[&str]) -> String {
    let ran = attempt(world, rider, name, content, flags).await;
    assert!(ran.ok, "{content}: {}{}", ran.stdout, ran.stderr);
    ran.stdout
}

async fn export(world: &World, rider: &str) -> String {
    world.run_ok(&["rider", "export", rider, "--format", "csv"]).await
}

/// These columns of each exported row, with bars between.
async fn exported(world: &World, rider: &str, columns: &str) -> Vec<String> {
    let text = export(world, rider).await;
    let mut rows = Vec::new();
    for row in csv::Reader::from_reader(text.as_bytes()).deserialize() {
        let row: std::collections::HashMap<String, String> = row.unwrap();
        let cells: Vec<_> = columns.split(' ').map(|column| row[column].as_str()).collect();
        rows.push(cells.join("|"));
    }
    rows
}

async fn a_markdown_checklist_becomes_the_riders_lists_and_can_be_undone(world: &World) {
    world.seed().await;
    let catalogue = world.documents("trickipedia").await;
    let arguments = ["rider", "import", "ana", &sample("checklist.md")];
    let summary = world.run_ok(&arguments).await;
    assert_says(&summary, &["line 3: it is not a heading", "\"Comet Flip\" is kept as written"]);
    let expected = [
        "Flatground|skateboarding|Ollie|Complete|2019|||",
        "Flatground|skateboarding|Kickflip|Complete|2021-05-03|Burnside Skatepark|https://example.org/k|still sketchy\nkeep shoulders square",
        "Flatground|skateboarding|Heelflip|Learning||||",
        "Flatground|skateboarding|Comet Flip|To Do||||",
        "Flatground|skateboarding|Manual|Complete||||Spot: my driveway",
        "Winter|snowboarding|Ollie|Complete|2020-02|||",
        "Winter|snowboarding|Method|To Do||||",
    ];
    let columns = "list sport trick status landed_on spot clip notes";
    assert_eq!(exported(world, "ana", columns).await, expected);
    assert_eq!(world.documents("trickipedia").await, catalogue);
    assert_eq!(exported(world, "ben", columns).await, [""; 0]);
    assert_says(&world.run_ok(&arguments).await, &["0 tricks added, 5 already there"]);

    let (_, change_id) = summary.split_once("change_id ").unwrap();
    let change_id = change_id.split('.').next().unwrap();
    let server = world.server().await;
    server.rider("ana").call("undo_change", json!({ "change_id": change_id })).await;
    assert_eq!(exported(world, "ana", columns).await, [""; 0]);
}

async fn the_export_is_safe_in_a_spreadsheet_and_reads_back_whole(world: &World) {
    let server = world.seed().await.server().await;
    let ana = server.rider("ana");
    let entries = json!([
        { "name": "Kickflip", "status": "Complete", "landed_on": "2021-05-03", "notes": "=1+1, \"so\"\nN/A" },
        { "name": "Heelflip", "status": "Learning", "landed_on": "2019", "notes": "N/A" },
        { "name": "@Café <b>slide</b>", "status": "Complete", "landed_on": "earlier", "notes": "-" },
        { "name": "✅ Skate:", "status": "To Do" },
    ]);
    let list =
        json!({ "title": "+Goals", "sport": "skate", "is_public": true, "entries": entries });
    ana.call("create_tricklist", list).await;
    let entries = json!([{ "name": "Hardflip", "status": "Complete", "landed_on": "2020-06" }]);
    ana.call(
        "create_tricklist",
        json!({ "title": "Lessons", "person": "Mia", "entries": entries }),
    )
    .await;

    let csv = export(world, "ana").await;
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    for row in reader.records() {
        assert!(row.unwrap().iter().all(|cell| !cell.starts_with(['=', '+', '-', '@'])), "{csv}");
    }
    assert_says(&csv, &["Heelflip,Learning,2019", "Lessons,Mia", "'+Goals,,yes"]);
    let summary = import(world, "ben", "ana.csv", &csv, &[]).await;
    assert!(!summary.contains("Skipped"), "{summary}");
    assert_eq!(export(world, "ben").await, csv);
}

#[tokio::test]
async fn sheets_of_many_shapes_give_the_same_tricks() {
    let world = World::untouched();
    let sheets = [
        ("a.csv", "My tricks;;\n\nTrick;Landed;Date\nOllie;✔;\nKickflip;;\n"),
        ("a.csv", "Trick,Landed?\nOllie,TRUE\nKickflip,FALSE\n,FALSE\n"),
        ("a.csv", ",Ana\nTrick,Mine\nOllie,x\nKickflip,\n"),
        ("a.csv", "Ollie,landed\nKickflip,not yet\n"),
        ("a.csv", "x,Ollie\n,Kickflip\n"),
        ("a.csv", "Landed,To do\nOllie,Kickflip\n"),
        ("a.csv", "Trick,Want,Learning,Landed\nOllie,x,x,x\nKickflip,x,,\n"),
        ("a.csv", "Trick\nLanded:\nOllie\nTo learn:\nKickflip\n"),
        ("a.txt", "Trick\tStatus\nOllie\tdialed\nKickflip\tsomeday\n"),
        ("a.txt", "☑️ Ollie\n☐ Kickflip\n"),
        ("a.md", "1. ~~Ollie~~\n2. **Kickflip**\n"),
        ("a.md", "Landed\n======\n* Ollie\n\nTo do\n=====\n* Kickflip\n"),
        ("a.md", "| Trick | Done |\n|---|:-:|\n| Ollie | [x] |\n| Kickflip | [ ] |\n"),
    ];
    for (number, (name, content)) in sheets.into_iter().enumerate() {
        let rider = format!("rider-{number}");
        import(&world, &rider, name, content, &["--sport", "skate"]).await;
        let expected = ["My Tricks|Ollie|Complete||", "My Tricks|Kickflip|To Do||"];
        let rows = exported(&world, &rider, "list trick status landed_on notes").await;
        assert_eq!(rows, expected, "{content}");
    }
}

#[tokio::test]
async fn a_workbook_gives_its_sheets_as_sports_with_stances_dates_and_linked_clips() {
    let world = World::untouched();
    let summary =
        world.run_ok(&["rider", "import", "ana", &sample("checklist.xlsx"), "--list", "All"]).await;
    assert_says(&summary, &["\"About\" has no header"]);
    let expected = [
        "All|skateboarding|Kickflip|Complete|2021-05-03|https://example.org/k",
        "All|skateboarding|Fakie Kickflip|Learning||",
        "All|snowboarding|Method|Complete|2020|",
    ];
    assert_eq!(exported(&world, "ana", "list sport trick status landed_on clip").await, expected);
}

#[tokio::test]
async fn what_cannot_be_understood_is_kept_and_reported_or_changes_nothing() {
    let world = World::untouched();
    let flags = ["--sport", "skate"];
    let unclear = "Trick,Status,Date landed,Clip\nOllie,meh,,ollie.mov\nKickflip,yes,last week,\n\
        Heelflip,yes,2091-01-01,\n,yes,2020,\n";
    let causes = [
        "line 2: the status \"meh\" is not known",
        "line 2: the clip \"ollie.mov\"",
        "line 3: the date \"last week\"",
        "line 4: the date \"2091-01-01\" is in the future",
        "line 5: it names no trick",
    ];
    assert_says(&import(&world, "ana", "a.csv", unclear, &flags).await, &causes);
    let expected = ["To Do||meh\nollie.mov", "Complete||last week", "Complete||2091-01-01"];
    assert_eq!(exported(&world, "ana", "status landed_on notes").await, expected);

    let too_long: String = (0..2_001).map(|number| format!("- Line {number}x\n")).collect();
    for (name, content, message) in [
        ("a.csv", "Trick,Landed\nOllie,04/07/2021\n", "--date-order"),
        ("a.csv", "Trick,Mia,Leo\nOllie,x,x\n", "--map status=COLUMN"),
        ("a.md", "# Nothing yet\n", "no trick"),
        ("a.md", &format!("# Fine\n- Ollie\n# Long\n{too_long}"), "2000 tricks at most"),
    ] {
        assert_says(&attempt(&world, "ben", name, content, &flags).await.stderr, &[message]);
    }
    assert_says(&import(&world, "ben", "a.md", "- [x] Ollie", &["--dry-run"]).await, &["Complete"]);
    assert_eq!(exported(&world, "ben", "trick").await, [""; 0]);
}
