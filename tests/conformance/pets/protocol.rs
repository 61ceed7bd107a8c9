//! What pets say, and what they make of what they hear.

use roost_tests::Game;

use super::{DOG, apart, position, view, yard};

/// A stranger's pet, 6 m east of rex, introduces itself with these pairs.
fn introduce(game: &mut Game, pairs: &str) {
    game.play(&format!(
        "
        join bot stray
        place stray 206 0.9 200
        forget
        chat stray 9000 introduction + {pairs}
        wait 1.5s
        "
    ));
}

/// PET-1
#[test]
fn a_command_is_read_as_people_type_it_and_a_bad_value_is_answered_by_its_key() {
    yard().play(
        r#"
        join bot Zoë
        place Zoë 210 0.9 200
        chat ada 9000 Command+  ACTION | Follow +Target|zoË + mood|"" + OFFSETA| <-2, 0, 0>
        wait 3s
        at rex ~208 * ~200
        chat ada 9000 command + action|follow + target|mykey + offsetR|<far,0,0>
        wait 2s
        see rex: [ answer + error|offsetR must be a vector
        at rex ~208 * ~200
        "#,
    );
}

/// PET-2
#[test]
fn a_pet_introduces_itself_every_ten_seconds() {
    let mut game = yard();
    let said = game.play("wait 30s").find(
        r#"chat:9000 rex: introduction + fight|0.3 + flee|0.4 + type|dog + subtype|beagle + action|watching + target|""$"#,
    );
    assert_eq!(Vec::from_iter(said.windows(2).map(|pair| pair[1].0 - pair[0].0)), [640; 3]);
    game.play(
        "
        chat ada 9000 command + action|follow + target|owner + offsetR|<-5,0,0>
        wait 4
        see rex: introduction * action|follow + target|owner + offsetR|<-5,0,0>$
        ",
    );
}

/// PET-2
#[test]
fn a_pet_unheard_for_thirty_seconds_is_forgotten() {
    for (seconds_away, flights) in [(25, 1), (30, 0)] {
        let mut game = yard();
        introduce(&mut game, "type|lion");
        game.play(&format!(
            "
            place stray 300 0.9 300
            wait {seconds_away}s
            forget
            place rex 200 0.3 200
            place stray 206 0.9 200
            wait 2s
            count {flights} rex: introduction * action|avoid
            "
        ));
    }
}

/// PET-3, PET-4
#[test]
fn a_dog_treats_others_by_their_rank_in_the_food_chain() {
    for (pairs, action) in [
        ("type|godzilla + fight|0", "avoid"),
        ("type|hippo", "avoid"),
        ("type|dragon + fight|0.4", "avoid"),
        ("type|Dog + fight|1", "play_tag"),
        ("type|fox + fight|0.3", "play_tag"),
        ("type|bird + fight|0.9", "chase"),
        ("type|beetle + fight|0.01", "chase"),
    ] {
        let mut game = yard();
        introduce(&mut game, pairs);
        game.play(&format!("see rex: introduction * action|{action}"));
        let went_east = position(&game, "rex").x - 200.0;
        assert!(if action == "avoid" { went_east < -1.0 } else { went_east > 1.0 }, "{pairs}");
    }
    let mut game = yard();
    introduce(&mut game, "type|badger + fight|0.35");
    game.play("wait 3s\nat rex 200 * 200");
}

/// PET-4
#[test]
fn fleeing_comes_before_prey_and_before_a_command_which_is_taken_up_afterwards() {
    let mut game = yard();
    game.play("chat ada 9000 command + action|sit\nspawn roost:wildlife/archetype/mouse 203 0.1 200 as squeak");
    introduce(&mut game, "type|lion");
    game.play(
        "
        see rex: introduction * action|avoid
        wait 5s
        then rex: introduction * action|sit
        never rex: introduction * action|chase
        ",
    );
    assert!(apart(&game, "rex", "stray") > 20.0);
}

/// PET-5
#[test]
fn a_relative_offset_turns_with_the_target_and_an_absolute_one_does_not() {
    yard().play(
        "
        as ada face 300 205
        chat ada 9000 command + action|follow + target|mykey + offsetR|<-5,2,0>
        wait 3s
        at rex ~195 * ~203
        as ada face 200 300
        wait 3s
        at rex ~202 * ~200
        chat ada 9000 command + action|follow + target|mykey + offsetA|<-5,2,0>
        wait 3s
        at rex ~195 * ~203
        as ada face 200 100
        wait 3s
        at rex ~195 * ~203
        ",
    );
}

/// PET-6
#[test]
fn a_target_is_a_key_a_name_a_type_the_owner_or_the_speaker() {
    let mut game = yard();
    game.play(
        "
        spawn roost:wildlife/archetype/grass 204 0.2 200 as near
        spawn roost:wildlife/archetype/grass 190 0.2 200 as far
        ",
    );
    let key = view(&game, "far", |far| far.key.to_string());
    for (target, name) in
        [("grass", "near"), (&key, "far"), ("owner", "ada"), ("near", "near"), ("mykey", "ada")]
    {
        game.play(&format!("chat ada 9000 command + action|find + target|{target}\nwait 4s"));
        assert!(apart(&game, "rex", name) < 1.6, "{target}");
    }
}

/// PET-6
#[test]
fn a_pet_obeys_only_the_first_to_command_it_and_knows_them_after_a_rejoin() {
    yard().play(
        "
        join bob
        place bob 203 0.9 200
        as ada call rex stay
        wait 1s
        as bob call rex speak
        wait 1s
        never Woof!
        leave ada
        wait 2
        reload kennel
        join ada
        place ada 200 0.9 205
        wait 2
        as bob call rex sit
        as ada call rex speak
        wait 1s
        see chat:0 rex: Woof!
        never rex sits
        ",
    );
}

/// PET-7
#[test]
fn a_command_that_cannot_be_followed_is_answered_with_the_reason() {
    let mut game = yard();
    let targeted = "eat chase avoid follow swarm flock bump push ride perch mimic jump_over circle play_tag beg";
    let untargeted = targeted.split(' ').map(|it| (it.to_owned(), format!("{it} needs a target")));
    let others = [
        ("chase + target|unicorn", "no unicorn is near"),
        ("fetch", "no item is near"),
        ("give", "it carries nothing"),
        ("juggle", "it does not know how to juggle"),
    ];
    for (action, reason) in untargeted.chain(others.map(|(a, b)| (a.to_owned(), b.to_owned()))) {
        game.play(&format!(
            "
            chat ada 9000 command + action|{action}
            wait 4
            then rex: [ answer + error|{reason} ]
            see to:ada The dog cannot: {reason}.
            forget
            "
        ));
    }
}

/// PET-8
#[test]
fn a_pet_lists_just_the_behaviours_that_it_has() {
    yard().play(
        r#"
        spawn roost:wildlife/archetype/sheep 200 0.4 222 as dolly
        wait 2
        chat ada 9000 [ question + knowcommands|1 ]
        wait 4
        see dolly: [ answer + knowncommands|1 + eat|"" + follow|"" + swarm|"" + flock|"" + speak|"" + stay|"" + sleep|"" ]
        see rex: [ answer + knowncommands|1 + eat|"" + chase|"" * fetch|"" * look|"" ]
        chat ada 9000 command + action|sit + pet|sheep
        wait 1s
        see dolly: [ answer + error|it does not know how to sit ]
        never rex sits
        "#,
    );
}

/// PET-9
#[test]
fn a_chase_or_a_game_moves_to_the_initiators_channel_and_leaves_it_at_the_end() {
    for (other, action) in [(DOG, "play_tag"), ("roost:kennel/archetype/cat", "chase")] {
        let mut game = yard();
        game.play(&format!(
            "
            as ada call rex stay
            spawn {other} 215 0.3 200 as pal
            wait 0.6s
            chat ada 9000 command + action|{action} + target|pal + pet|{}
            wait 8
            ",
            view(&game, "rex", |rex| rex.key)
        ));
        let invitation = game.find(&format!("rex: * action|{action} * group|"))[0].1;
        let group = invitation.rsplit('|').next().unwrap().to_owned();
        game.play(&format!("listen {group}\nforget\nwait 2s"));
        for pet in ["rex", "pal"] {
            let reports = game.find(&format!("chat:{group} {pet}: introduction * group|{group}$"));
            assert_eq!(reports.len(), 4, "{pet} in {action}: {}", game.transcript());
        }
        game.play(&format!(
            "
            place rex 200 0.3 200
            place pal 205 0.3 200
            chat ada 9000 command + action|sit + pet|{}
            wait 8
            forget
            wait 3s
            never chat:{group}
            ",
            view(&game, "rex", |rex| rex.key)
        ));
    }
}

/// PET-2
#[test]
fn a_flood_of_introductions_costs_a_pet_little_memory() {
    let mut game = yard();
    let (before, kind) = (game.status("roost:kennel").memory_bytes, "x".repeat(900));
    for stranger in 0..2000 {
        game.play(&format!(
            "
            spawn roost:kennel/archetype/ball 201 0.2 200 as s{stranger}
            chat s{stranger} 9000 introduction + type|{kind} + fight|0.35
            despawn s{stranger}
            "
        ));
    }
    assert!(game.status("roost:kennel").memory_bytes - before < 256 << 10);
}
