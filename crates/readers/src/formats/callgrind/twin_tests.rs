//! The quick ways must give the very profile, warnings and errors that `plain` gives alone.

use super::*;
use profscope_model::profile::Profile;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const EVENTS: &str = "A B C D E F G H I J K L M";

fn any_lines(columns: usize) -> impl Strategy<Value = String> {
    let position = vec!["(\\*|\\+?[0-9]|[+-]?[0-9]{1,3}|[+-]?0x[0-9a-fA]{1,6})"; columns].join(" ");
    let odd_costs = "( {1,2}(-?[0-9]{1,7}|[0-9]{7,12}|0x[0-9a-f]{1,4}|\\.)){0,3} ?\r?";
    let costs = "( (0|0|00|[0-9]{1,4}|[0-9]{1,9})){0,13}\r?";
    let (id, xdebug_costs) = ("\\([0-2]\\)", "[0-2] [0-9]{1,9} -?[0-9]{1,3}");
    let text = |pattern: String| proptest::string::string_regex(&pattern).unwrap();
    prop_oneof![
        60 => text(format!("{position}{costs}")),
        10 => text(format!("{position}{odd_costs}")),
        15 => text("(fl|fi|fe|fn|ob|cob|cfi|cfl|cfn|jfi)=\\([0-5]\\)( [a-cé]{1,2})? ?\r?".into()),
        10 => text(format!("cfn={id}\ncalls=[0-9]{{1,4}} {position} ?\n{position}{costs}")),
        10 => text(format!("(jump=[0-9]|jcnd=[0-9][/ ][0-9]) {position} ?\n{position} ?")),
        10 => text(format!("\nfl={id}\nfn={id}\n{xdebug_costs}(\ncfl={id}\ncfn={id}\ncalls=1 0 0\n{xdebug_costs}){{0,3}}")),
        4 => text("|\r|# note|part: 2\nfn=next|totals: 5\nfn=\\(0\\)|some prose".into()),
        1 => text(format!("{position}( {{300}}1| 9223372036854775000| 1x|( 1){{14}})")),
    ]
}

fn read(text: &str, is_quick: bool) -> Result<Profile> {
    let (mut reader, mut out) = (Callgrind::default(), Builder::default());
    let read = if is_quick {
        reader.lines(text.as_bytes(), &mut out)
    } else {
        text.lines().try_for_each(|line| {
            out.line += 1;
            reader.line(line.trim_end().as_bytes(), &mut out)
        })
    };
    out.check()?;
    read.map_err(|error| error.at(out.line))?;
    reader.finish(&mut out)?;
    out.finish()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 600, ..Config::default() })]

    #[test]
    fn the_quick_ways_agree_with_the_plain_one(
        creator in "callgrind-3|callgrind-3|xdebug 3|xtree-1",
        (columns, lines) in (1usize..3).prop_flat_map(|columns| (Just(columns), prop::collection::vec(any_lines(columns), 0..60))),
    ) {
        let positions = ["line", "instr line"][columns - 1];
        let ids = "fl=(0) a.c\nfl=(1) b.c\nfl=(2) c.c\nfn=(2) third\nfn=(1) second\nfn=(0) first";
        // The end of a block is always left to the plain way.
        let padding = "#".repeat(400);
        let text = format!("creator: {creator}\npositions: {positions}\nevents: {EVENTS}\n{ids}\n{}\n{padding}\n", lines.join("\n"));
        prop_assert_eq!(read(&text, true), read(&text, false));
    }

    /// Uses few ids and lines so that records recur, mixed with lines that redefine an id or depend on the last record.
    #[test]
    fn records_that_come_again_are_read_as_they_would_be_anew(
        lines in prop::collection::vec(prop_oneof![
            30 => "\nfl=\\([01]\\)\nfn=\\([01]\\)\n[12]( -?[0-9]{1,9}){0,3}",
            30 => "cfl=\\([01]\\)\ncfn=\\([01]\\)\ncalls=1 0 0\n[12]( -?[0-9]{1,9}){0,3}",
            4 => "(fl|fi|fn|ob|cob|cfl|cfn)=\\([01]\\)( [a-c])?",
            4 => "(calls=2 0\n)?(\\+1|\\*) [1-9]",
            1 => "events: (A B C|C A B)\nfn=\\(0\\)|\nfl=\\(0\\)\nfn=\\(0\\)\n1\\x00 5",
        ], 0..150),
    ) {
        let ids = "ob=(1) lib\nob=(0) ???\nfl=(0) a.php\nfl=(1) b.php\nfn=(1) second\nfn=(0) first";
        let padding = "#".repeat(400);
        let text = format!("creator: xdebug 3\nevents: A B C\n{ids}\n{}\n{padding}\n", lines.join("\n"));
        prop_assert_eq!(read(&text, true), read(&text, false));
    }
}
