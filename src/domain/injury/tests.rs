//! Model-written facts, as riders and chat models word them.

use super::{BodyArea::*, *};

fn assert_injuries(areas: &[BodyArea], facts: &str) {
    let expected = Health::Injured(areas.to_vec());
    let readings = facts.lines().map(|fact| (fact.trim(), Health::described_in(fact)));
    let misread: Vec<_> = readings.filter(|(_, health)| *health != expected).collect();
    assert!(misread.is_empty(), "{misread:#?}");
}

#[test]
fn leg_injuries_are_found() {
    assert_injuries(
        &[Leg],
        "Sprained left ankle on Tuesday
        rolled my ankle last week
        Tweaked her knee on a 5 stair
        Knee's been acting up
        bad knees
        Recovering from ACL surgery
        Has shin splints
        heel bruise from the big four
        My back foot hurts when I flick
        On crutches until March
        Ankle isn't 100% yet
        Needs to go easy on the left knee
        Blew out his knee in January
        Broke my board and my ankle is swollen
        Ankle is almost healed
        Knee has not fully healed
        Can't put weight on my right foot
        Wears a knee brace
        Can't skate anymore because of my knee injury
        Tore ACL two years ago, knee still gives out
        Wrist has healed but my ankle is still sore
        Tore my ACL, can't skate anymore
        pulled a hamstring
        No jumping because of a torn meniscus
        Avoids stairs since breaking his ankle
        Esguince de tobillo
        Knie verdreht
        右の足首を痛めた",
    );
}

#[test]
fn injuries_elsewhere_are_found_with_their_area() {
    assert_injuries(
        &[Arm],
        "Broke a wrist in May
        Wrist is in a cast
        Fell on my elbow and it still hurts
        dislocated shoulder
        Fractured collarbone, no riding for six weeks
        jammed my thumb
        Hurt hand on a rail
        Broke wrist last month, mostly healed",
    );
    assert_injuries(&[Head], "Got a concussion on Saturday\nHit my head pretty hard yesterday");
    assert_injuries(
        &[Trunk],
        "Lower back pain\nHas a bad back\nhurt my back in May\ncracked two ribs\nThrew out my back",
    );
    assert_injuries(
        &[Unknown],
        "Currently injured\nDoctor said no impact for a month\nStill sore from that slam",
    );
    assert_injuries(&[Leg, Arm], "Hurt my knee and my wrist");
}

#[test]
fn facts_that_are_plainly_no_injury_are_not_taken_for_one() {
    let facts = "Did a sick line at the plaza
        broke my board
        Broke my board back in May
        Snapped the nose of my deck
        Cracked helmet needs replacing
        Broke my ankle strap
        Wears knee pads and wrist guards
        Wears wrist guards to prevent injury
        Is bad at back smiths
        Has bad heel flips
        Wants to hit the hip at Burnside
        Rolled back in fakie
        Needs to bend knees more
        Has trouble keeping shoulders square
        Loves knee-deep powder
        Likes shoulder high waves at the point break
        Kickflips are a pain
        Has no injuries
        Has never broken a bone
        Is afraid of getting hurt
        Scared of breaking an ankle on stairs
        Her brother broke his arm
        Works as a physio
        Taking a break from contests
        Killed it at the jam, tore up the bowl
        Rides goofy, right foot forward
        Lives in Portland
        Is allergic to peanuts
        Ankle has healed
        Broke wrist in 2019, fully healed
        Sprained ankle is fine now
        Knee doesn't hurt anymore
        Fully recovered from knee surgery
        Broke an arm as a kid
        Is no longer injured";
    let is_injury = |fact: &&str| matches!(Health::described_in(fact), Health::Injured(_));
    assert_eq!(Vec::from_iter(facts.lines().filter(is_injury)), [""; 0]);
}

#[test]
fn a_text_that_is_known_to_be_an_injury_needs_no_word_of_harm() {
    assert_eq!(areas_named_in("Left heel, again"), [Leg]);
    assert_eq!(areas_named_in("Not feeling great"), [Unknown]);
}
