//! Random writes, retries and undos, against a model simple enough to be plainly right.

use std::collections::BTreeSet;

use proptest::{
    prelude::*,
    strategy::ValueTree,
    test_runner::{RngAlgorithm, TestRng, TestRunner},
};

use crate::support::*;

on_both_stores!(the_store_agrees_with_the_model);

const SEQUENCES: usize = 12;
const STEPS: usize = 30;
const STATUSES: [&str; 3] = ["To Do", "Learning", "Complete"];
const TO_DO: usize = 0;
const LEARNING: usize = 1;
const COMPLETE: usize = 2;

#[derive(Clone, Debug)]
enum Step {
    Create(u8),
    Add(u8, u8),
    SetStatus(u8, usize),
    Remove(u8, u8),
    Rename(u8, u8),
    Delete(u8),
    /// An earlier call again, under its key.
    Retry(usize),
    /// The newest change that has not been undone.
    Undo,
    /// One that has been undone.
    UndoAgain(usize),
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let (list, trick) = (0..3_u8, 0..4_u8);
    let step = prop_oneof![
        3 => list.clone().prop_map(Step::Create),
        6 => (list.clone(), trick.clone()).prop_map(|(list, trick)| Step::Add(list, trick)),
        4 => (trick.clone(), 0..3_usize).prop_map(|(trick, status)| Step::SetStatus(trick, status)),
        2 => (list.clone(), trick).prop_map(|(list, trick)| Step::Remove(list, trick)),
        1 => (list.clone(), list.clone()).prop_map(|(from, to)| Step::Rename(from, to)),
        1 => list.prop_map(Step::Delete),
        3 => any::<usize>().prop_map(Step::Retry),
        3 => Just(Step::Undo),
        1 => any::<usize>().prop_map(Step::UndoAgain),
    ];
    proptest::collection::vec(step, STEPS)
}

#[derive(Clone, Default, PartialEq)]
struct Model {
    /// In order, each with its tricks and their statuses.
    lists: Vec<(u8, Vec<(u8, usize)>)>,
    /// The tricks that have been Complete, and not To Do since.
    landed: BTreeSet<u8>,
}

impl Model {
    /// The error's code, if the step must fail.
    fn apply(&mut self, step: &Step) -> Result<(), &'static str> {
        let find = |list: u8| self.lists.iter().position(|it| it.0 == list).ok_or("not_found");
        match *step {
            Step::Create(list) if find(list).is_err() => self.lists.push((list, Vec::new())),
            Step::Add(list, trick) => {
                let list = find(list)?;
                if self.lists[list].1.iter().all(|it| it.0 != trick) {
                    let status = if self.landed.contains(&trick) { COMPLETE } else { TO_DO };
                    self.lists[list].1.push((trick, status));
                }
            }
            Step::SetStatus(trick, status) => {
                let rows =
                    self.lists.iter_mut().flat_map(|list| &mut list.1).filter(|it| it.0 == trick);
                let is_listed = rows.map(|row| row.1 = status).count() > 0;
                if !is_listed && (status == LEARNING || !self.landed.contains(&trick)) {
                    return Err("not_found");
                }
                match status {
                    COMPLETE => drop(self.landed.insert(trick)),
                    TO_DO => drop(self.landed.remove(&trick)),
                    _ => {}
                }
            }
            Step::Remove(list, trick) => {
                let list = find(list)?;
                let row =
                    self.lists[list].1.iter().position(|it| it.0 == trick).ok_or("not_found")?;
                self.lists[list].1.remove(row);
            }
            Step::Rename(from, to) => match (find(from)?, find(to)) {
                (_, Ok(_)) if from != to => return Err("conflict"),
                (list, _) => self.lists[list].0 = to,
            },
            Step::Delete(list) => drop(self.lists.remove(find(list)?)),
            _ => {}
        }
        Ok(())
    }

    fn book(&self) -> Vec<String> {
        let row = |(trick, status): &(u8, usize)| {
            format!("T{trick} ({})", STATUSES[*status]).replace(" (To Do)", "")
        };
        self.lists
            .iter()
            .map(|(list, rows)| {
                format!("L{list}: {}", rows.iter().map(row).collect::<Vec<_>>().join(", "))
            })
            .collect()
    }
}

fn call_for(step: &Step) -> (&'static str, Value) {
    let (list, trick) = (|it: &u8| format!("L{it}"), |it: &u8| format!("T{it}"));
    match step {
        Step::Create(l) => ("create_tricklist", json!({ "title": list(l) })),
        Step::Add(l, t) => {
            ("add_trick_to_list", json!({ "list_name": list(l), "trick_name": trick(t) }))
        }
        Step::SetStatus(t, status) => {
            ("update_trick_status", json!({ "trick_name": trick(t), "status": STATUSES[*status] }))
        }
        Step::Remove(l, t) => {
            ("update_tricklist", json!({ "list_name": list(l), "remove_tricks": [trick(t)] }))
        }
        Step::Rename(from, to) => {
            ("update_tricklist", json!({ "list_name": list(from), "title": list(to) }))
        }
        Step::Delete(l) => ("delete_tricklist", json!({ "list_name": list(l) })),
        _ => unreachable!(),
    }
}

async fn the_store_agrees_with_the_model(world: &World) {
    let server = world.server().await;
    let seeded = TestRng::from_seed(RngAlgorithm::ChaCha, b"trickbook: same steps each time.");
    let mut runner = TestRunner::new_with_rng(Default::default(), seeded);
    let (mut rows, mut undos) = (0, 0);
    for sequence in 0..SEQUENCES {
        let steps = steps().new_tree(&mut runner).unwrap().current();
        let rider = server.rider(&format!("rider {sequence}"));
        let mut model = Model::default();
        let (mut answered, mut undoable, mut undone) = (Vec::new(), Vec::new(), Vec::new());
        for (nth, step) in steps.iter().enumerate() {
            let so_far = &steps[..=nth];
            match step {
                Step::Retry(pick) if !answered.is_empty() => {
                    let (tool, arguments, mut reply): (&str, Value, Value) =
                        Clone::clone(&answered[pick % answered.len()]);
                    reply["replayed"] = true.into();
                    assert_eq!(rider.call(tool, arguments).await, reply, "{so_far:?}");
                }
                Step::Undo if !undoable.is_empty() => {
                    let change;
                    (change, model) = undoable.pop().unwrap();
                    rider.call("undo_change", json!({ "change_id": change })).await;
                    undone.push(change);
                    undos += 1;
                }
                Step::UndoAgain(pick) if !undone.is_empty() => {
                    rider
                        .call("undo_change", json!({ "change_id": undone[pick % undone.len()] }))
                        .await;
                }
                Step::Retry(_) | Step::Undo | Step::UndoAgain(_) => continue,
                write => {
                    let (before, (tool, mut arguments)) = (model.clone(), call_for(write));
                    arguments["idempotency_key"] = nth.into();
                    if let Err(code) = model.apply(write) {
                        rider.fail(code, tool, arguments).await;
                    } else {
                        let reply = rider.call(tool, arguments.clone()).await;
                        // Ticking a row that only followed the history makes the tick its own.
                        if model != before || !matches!(write, Step::SetStatus(_, COMPLETE)) {
                            let has_changed = reply["changeId"].is_string();
                            assert_eq!(has_changed, model != before, "{so_far:?}");
                        }
                        undoable
                            .extend(reply.get("changeId").map(|change| (change.clone(), before)));
                        answered.push((tool, arguments, reply));
                    }
                }
            }
            assert_eq!(rider.book().await, model.book(), "{so_far:?}");
        }
        rows += model.lists.iter().map(|list| list.1.len()).sum::<usize>();
    }
    assert_eq!(world.documents("tricks").await.len(), rows);
    assert!(undos > SEQUENCES, "the sequences hardly undo anything");
}
