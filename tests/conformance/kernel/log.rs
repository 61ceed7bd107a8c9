//! How what a guest prints becomes lines, and what a mod's budget for the log covers.

use crate::kit::{ADA, alone};

/// ID-6
#[test]
fn printed_text_is_logged_by_the_line_and_the_rest_when_the_call_ends() {
    alone().play(
        "
        a: print-unended one-; print-unended line%0A%0Aand-; print-unended more
        see t:a one-line$
        then t:a and-more$
        never t:a $
        ",
    );
}

/// LOG-1, LIM-19
#[test]
fn a_printed_line_that_never_ends_is_not_held_past_the_length_of_a_line() {
    let mut game = alone().limits("log_line_bytes = 100").start();
    game.play("a& print-unended x^100; sleep 50; print-unended y^7; sleep 500\nnever t:a xxx");
    game.play("wait 8\ncount 1 t:a xxx\nsee a log line of 107 bytes was cut");
}

/// LOG-1
#[test]
fn the_notice_that_ends_a_calls_lines_says_which_kind_there_were_too_many_of() {
    alone().play(
        "
        a: repeat 70 print x
        see more than 63 log lines in one call
        a& repeat 70 spawn dragon 0 0 0
        then more than 63 refusals in one call
        ",
    );
}

/// SBX-3
#[test]
fn a_panics_message_passes_a_spent_budget_that_stops_all_other_lines() {
    alone().limits("log_burst_bytes = 1000; log_bytes_per_second = 1").troubled().play(
        "
        a& repeat 20 log info filler; print y^500; panic z^2000
        wait 2
        never t:a yyy
        see t:a error: zzz
        ",
    );
}

/// SBX-3
#[test]
fn speech_is_refused_when_the_mods_share_of_the_log_is_spent() {
    alone().limits("log_burst_bytes = 2000; log_bytes_per_second = 1").play(ADA).play(
        "
        a: pig = spawn pig 1 0.5 0
        a: chat pig say 0 x^900; chat pig say 0 y^900 => ok; error 4 *its share of the log*
        ",
    );
}
