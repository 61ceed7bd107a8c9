use proptest::prelude::*;
use roost_world::*;

use crate::stage::*;

fn outcomes(events: Vec<Event>) -> Vec<String> {
    let ended = |event| match event {
        Event::ActionEnded { task, outcome, .. } => Some(format!("{task}: {outcome:?}")),
        _ => None,
    };
    events.into_iter().filter_map(ended).collect()
}

/// ACT-1, ACT-3, ACT-10
#[test]
fn an_item_changes_hands_and_each_action_is_judged_in_its_turn() {
    let mut world = world();
    let (apple, pig) = (world.put("apple", [6.0, 0.1, 0.0]), world.put("pig", [7.0, 0.5, 0.0]));
    let (ada, _) = world.player_at("Ada", [0.0, 0.9, 0.0]);
    for line in ["take apple", "GO  5 0", "take Apple", "give pig", "drop"] {
        world.submit_line(ada, line, false).unwrap();
    }
    assert_eq!(
        outcomes(world.run(256)),
        [
            "take apple: Failed(TooFar)",
            "go 5 0: Done",
            "take Apple: Done",
            "give pig: Done",
            "drop: Failed(HandsEmpty)"
        ]
    );
    assert_eq!(world.view(apple).unwrap().carried_by, Some(pig));
    world.despawn(ME, pig).unwrap();
    world.run(64);
    assert_near(world.at(apple), [7.0, 0.1, 0.0]);
}

/// ACT-2, ACT-3
#[test]
fn flooding_and_stopping_get_no_more_done() {
    let hits = |lines: &[&str]| {
        let mut world = world();
        world.put("pig", [1.0, 0.5, 0.0]);
        let (ada, _) = world.player_at("ada", [0.0, 0.9, 0.0]);
        let mut done = 0;
        for _ in 0..640 {
            lines.iter().for_each(|line| _ = world.submit_line(ada, line, false));
            done += outcomes(world.run(1)).iter().filter(|it| it.ends_with("Done")).count();
        }
        done
    };
    assert_eq!([hits(&["hit pig"; 40]), hits(&["stop", "hit pig"])], [20, 20]);
}

/// ACT-4, ACT-11
#[test]
fn the_queue_waits_for_steps_and_approvals_but_not_for_a_failed_mod() {
    let mut world = world();
    let pig = world.put("pig", [0.0, 0.5, 0.0]);
    world.require_approval(Caller::of(GAME), "jump").unwrap();
    world.enqueue_step(ME, pig).unwrap();
    let jumps = [(); 3].map(|()| world.enqueue(ME, pig, Action::Jump).unwrap());
    assert!(outcomes(world.run(64)).is_empty());
    world.begin_succession(FARM);
    assert_eq!(outcomes(world.run(1)), ["script step: Cancelled"]);
    world.answer_approval(jumps[0], Err("no".into()));
    assert_eq!(outcomes(world.run(15)), ["jump: Failed(Denied(\"no\"))"]);
    world.answer_approval(jumps[1], Err("too early, for the delay is owed".into()));
    world.run(1);
    world.answer_approval(jumps[1], Ok(()));
    assert_eq!(outcomes(world.run(256))[0], "jump: Done");
    world.enqueue(ME, pig, Action::Jump).unwrap();
    assert_eq!(outcomes(world.run(17)), ["jump: Failed(Unanswered)"]);
}

/// ACT-1
#[test]
fn a_follower_keeps_its_place_as_the_leader_turns() {
    let mut world = world();
    let (pig, (ada, _)) =
        (world.put("pig", [0.0, 0.5, 0.0]), world.player_at("Zoë", [0.0, 0.9, 0.0]));
    world.enqueue(ME, pig, Action::parse("follow ZOË 0 0 5", 64).unwrap()).unwrap();
    world.submit_line(ada, "face 1 0", false).unwrap();
    world.run(128);
    assert!(world.at(pig).distance(Vec3::new(-5.0, 0.5, 0.0)) <= 0.05);
}

/// ACT-8
#[test]
fn mod_verbs_are_suggested_paced_and_reachable_by_full_name() {
    let mut world = world();
    let (ada, _) = world.player_at("ada", [0.0, 0.9, 0.0]);
    world.register_verb(FARM, "score", "Shows the score", VerbKind::Pure).unwrap();
    world.register_verb(OTHER, "score", "Sets the score", VerbKind::Operator).unwrap();
    assert!(
        matches!(&world.run(1)[..], [Event::Log { text, .. }] if text.contains("a:other/score"))
    );
    let mut submit = |line| world.submit_line(ada, line, false).map_err(|error| error.to_string());
    assert_eq!(submit("scroe").unwrap_err(), "unknown verb `scroe`; did you mean `score`?");
    assert_eq!(submit("a:other/score 3").unwrap_err(), "that verb is for operators only");
    assert_eq!((0..50).filter(|_| submit("Score").is_ok()).count(), 10);
}

/// CHT-1, CHT-2
#[test]
fn speech_is_heard_next_tick_in_range_and_not_by_the_speaker() {
    let mut world = world();
    let ears = [0.0, 9.0, 19.0, 99.0, 101.0].map(|x| world.put("marker", [x, 0.0, 0.0]));
    ears.iter().for_each(|&ear| world.listen(ME, ear, -7).unwrap());
    world.run(1);
    for (channel, loudness, hearers) in [
        (-7, Loudness::Whisper, 1),
        (-7, Loudness::Say, 2),
        (-7, Loudness::Shout, 3),
        (7, Loudness::Shout, 0),
    ] {
        world.speak(ME, ears[0], channel, loudness, "hi").unwrap();
        assert!(!world.has_events());
        let heard =
            |event| if let Event::Heard { listeners, .. } = event { listeners.len() } else { 0 };
        assert_eq!(world.run(1).into_iter().map(heard).sum::<usize>(), hearers);
    }
    assert_eq!(
        world.speak(ME, ears[0], 0, Loudness::Say, &"x".repeat(1024)).unwrap_err().code(),
        2
    );
}

fn any_action() -> impl Strategy<Value = Action> {
    let point = || prop::array::uniform3(-1e5f32..1e5).prop_map(Vec3::from);
    let target = || {
        prop_oneof![
            any::<u128>().prop_map(|n| Target::Key(Key::from_u128(n))),
            "[A-Za-zéÑ]{1,8}( [a-z0-9]{1,5})?".prop_map(Target::Name),
        ]
    };
    let frame = prop::sample::select(vec![Frame::Target, Frame::World]);
    prop_oneof![
        point().prop_map(|at| Action::Go(at.truncate())),
        point().prop_map(|at| Action::Face(at.truncate())),
        point().prop_map(Action::Use),
        (target(), point(), frame).prop_map(|(target, offset, frame)| Action::Follow {
            target,
            offset,
            frame
        }),
        "[!-~é]([ -~]*[!-~])?".prop_flat_map(|text| prop::sample::select(vec![
            Action::Say(text.clone()),
            Action::Emote(text)
        ])),
        target().prop_map(Action::Take),
        target().prop_map(Action::Give),
        target().prop_map(Action::Hit),
        any::<u32>().prop_map(Action::Wait),
        prop::sample::select(vec![Action::Jump, Action::Drop]),
    ]
}

proptest! {
    #![proptest_config(seeded())]

    /// ACT-1
    #[test]
    fn formatting_then_parsing_gives_the_action_back(action in any_action()) {
        let line = action.to_string();
        let (verb, rest) = line.split_once(' ').unwrap_or((&line, ""));
        let untidy = format!(" {}\t {rest} \r", verb.to_uppercase());
        prop_assert_eq!(Action::parse(&line, 64), Ok(action.clone()));
        prop_assert_eq!(Action::parse(&untidy, 64), Ok(action));
    }

    /// ACT-3
    #[test]
    fn any_line_is_refused_or_ends_exactly_once(line in "(go|follow|wait|take|use|say|)( (\\PC{0,6}|-?[0-9.e]{1,5}s?|nan|world)){0,5}") {
        let mut world = world();
        let (ada, _) = world.player_at("ada", [0.0, 0.9, 0.0]);
        let queued = matches!(world.submit_line(ada, &line, false), Ok(Submitted::Queued(_)));
        let mut events = world.run(2);
        world.leave(ada);
        events.extend(world.run(1));
        prop_assert_eq!(outcomes(events).len(), usize::from(queued));
    }
}

/// OUR-11
#[test]
fn a_mod_that_sets_off_a_crowd_delays_only_its_own_actions() {
    let mut world = world();
    for _ in 0..1000 {
        let pig = world.put("pig", [0.0, 0.5, 0.0]);
        world.enqueue(ME, pig, Action::Say("oink".into())).unwrap();
    }
    let (ada, _) = world.player_at("ada", [0.0, 0.9, 0.0]);
    world.submit_line(ada, "say hush", false).unwrap();
    let first = outcomes(world.run(1));
    assert!(first.len() < 200 && first.contains(&"say hush: Done".into()));
    assert_eq!(first.len() + outcomes(world.run(32)).len(), 1001);
}

/// ACT-11
#[test]
fn a_demand_for_approval_holds_through_a_succession_and_ends_with_it_or_with_a_clearing() {
    let mut world = world();
    let pig = world.put("pig", [0.0, 0.5, 0.0]);
    let is_asked = |world: &mut World| {
        world.enqueue(ME, pig, Action::Say("oink".into())).unwrap();
        world.run(64).iter().any(|event| matches!(event, Event::ApprovalNeeded { .. }))
    };
    world.require_approval(Caller::of(GAME), "say").unwrap();
    world.begin_succession(GAME);
    assert!(is_asked(&mut world));
    world.end_succession(GAME);
    assert!(!is_asked(&mut world));
    world.require_approval(Caller::of(GAME), "say").unwrap();
    world.begin_clearing(GAME);
    assert!(!is_asked(&mut world));
}
