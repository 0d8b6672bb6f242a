//! Functions whose names differ between two runs, although they are the same.

#[path = "../../readers/tests/support/mod.rs"]
mod support;

use profscope_analysis::match_functions;
use profscope_model::profile::Profile;
use serde_json::json;
use support::*;

/// The names of all pairs.
fn pairs(before: &Profile, after: &Profile) -> Vec<[String; 2]> {
    let partners = before.function_ids().zip(match_functions(before, after));
    partners
        .filter_map(|(id, partner)| Some([before.name(id), after.name(partner?)].map(String::from)))
        .collect()
}

/// A profile of V8 that has these functions, each with its line and column.
fn script(url: &str, functions: &[(&str, u32, u32)]) -> Profile {
    let ids: Vec<_> = (2..).take(functions.len()).collect();
    let node = |(id, (name, line, column)): (&u32, &(&str, u32, u32))| json!({"id": id, "callFrame": {"functionName": name, "url": url, "lineNumber": line - 1, "columnNumber": column - 1}});
    let root =
        json!({"id": 1, "callFrame": {"functionName": "(root)", "url": ""}, "children": ids});
    let nodes: Vec<_> = [root]
        .into_iter()
        .chain(ids.iter().zip(functions).map(node))
        .collect();
    let deltas = vec![1000; ids.len()];
    let end = 1000 * (ids.len() + 1);
    read(json!({"nodes": nodes, "startTime": 0, "endTime": end, "samples": ids, "timeDeltas": deltas}).to_string())
}

/// The positions of the lambdas that are paired.
fn lambda_pairs(before: &[(&str, u32, u32)], after: &[(&str, u32, u32)]) -> Vec<String> {
    let all = pairs(
        &script("/old/src/a.js", before),
        &script("/new/src/a.js", after),
    );
    let position = |name: &String| {
        Some(
            name.strip_prefix("(anonymous ")?
                .strip_suffix(')')?
                .to_owned(),
        )
    };
    let both =
        |[one, other]: &[String; 2]| Some(format!("{} {}", position(one)?, position(other)?));
    all.iter().filter_map(both).collect()
}

#[test]
fn a_lambda_is_paired_with_itself_after_lines_were_inserted() {
    assert_eq!(
        lambda_pairs(
            &[("", 1, 1), ("", 15, 60), ("", 17, 19)],
            &[("", 1, 1), ("", 17, 60), ("", 19, 19), ("", 19, 80)]
        ),
        ["1:1 1:1", "15:60 17:60", "17:19 19:19"]
    );
    // Each takes the very position of the next.
    assert_eq!(
        lambda_pairs(
            &[("", 10, 5), ("", 12, 5), ("", 14, 5)],
            &[("", 12, 5), ("", 14, 5), ("", 16, 5)]
        ),
        ["10:5 12:5", "12:5 14:5", "14:5 16:5"]
    );
    // Its own line was edited too.
    assert_eq!(
        lambda_pairs(&[("", 3, 9), ("", 8, 5)], &[("", 4, 9), ("", 9, 12)]),
        ["3:9 4:9", "8:5 9:12"]
    );
}

#[test]
fn a_lambda_that_only_one_run_has_is_paired_with_no_other() {
    assert_eq!(
        lambda_pairs(
            &[("", 2, 7), ("", 10, 5), ("", 30, 9)],
            &[("", 2, 7), ("", 20, 5), ("", 30, 9)]
        ),
        ["2:7 2:7", "30:9 30:9"]
    );
    assert_eq!(
        lambda_pairs(
            &[("", 2, 7), ("", 12, 5), ("", 30, 9)],
            &[("", 4, 7), ("", 12, 5), ("", 32, 9)]
        ),
        ["2:7 4:7", "30:9 32:9"]
    );
}

#[test]
fn any_one_insertion_leaves_each_lambda_with_itself() {
    let mut random = Random(5);
    for round in 0..200 {
        let mut line = 0;
        let mut lambda = |_| {
            line += 1 + random.below(4) as u32;
            ("", line, 1 + random.below(3) as u32)
        };
        let before: Vec<_> = (0..12).map(&mut lambda).collect();
        let (from, inserted) = (
            random.below(line as usize) as u32,
            1 + random.below(6) as u32,
        );
        let moved = |line| if line > from { line + inserted } else { line };
        let after: Vec<_> = before
            .iter()
            .map(|&(name, line, column)| (name, moved(line), column))
            .collect();
        let expected: Vec<_> = before
            .iter()
            .map(|&(_, line, column)| format!("{line}:{column} {}:{column}", moved(line)))
            .collect();
        assert_eq!(lambda_pairs(&before, &after), expected, "round {round}");
    }
}

#[test]
fn an_inlined_function_that_lacks_its_scopes_is_the_one_that_has_them() {
    let run = |leaf: &str, caller: &str| {
        read(format!(
            "a 1 1.000000: 5 e:\n\t{leaf}\n\t10 {caller} (/a)\n\t20 main (/a)\n\n"
        ))
    };
    let inlined = run("10 digest (inlined)", "mill::grind");
    let is_paired = |one: &Profile, other: &Profile| {
        pairs(one, other)
            .iter()
            .any(|[name, _]| name.ends_with("digest"))
    };
    for name in ["mill::digest", "mill::(anonymous namespace)::digest"] {
        let called = run(&format!("30 {name} (/a)"), "mill::grind");
        assert!(
            is_paired(&inlined, &called) && is_paired(&called, &inlined),
            "{name}"
        );
    }
    assert!(!is_paired(
        &inlined,
        &run("30 mill::digest (/a)", "mill::sift")
    ));
    assert!(!is_paired(
        &run("30 oven::digest (/a)", "mill::grind"),
        &run("30 mill::digest (/a)", "mill::grind")
    ));
}

/// Takes functions as `object file name`, and gives each of `before` its place in `after`.
fn partners(before: &[&str], after: &[&str]) -> Vec<Option<u32>> {
    let block = |function: &&str| {
        let fields: Vec<_> = function.splitn(3, ' ').collect();
        format!(
            "ob={}\nfl={}\nfn={}\n1 1\n",
            fields[0], fields[1], fields[2]
        )
    };
    let [before, after] = [before, after].map(|side| {
        read(format!(
            "events: A\n{}",
            side.iter().map(block).collect::<String>()
        ))
    });
    match_functions(&before, &after)
        .into_iter()
        .map(|partner| partner.map(|id| id.0))
        .collect()
}

#[test]
fn matching_survives_a_rebuild() {
    for (before, after) in [
        ("/old/app /old/src/a.c f", "/new/app /new/src/a.c f"),
        (
            "/lib/libc-2.20.so ??? malloc",
            "/usr/lib/libc.so.6 malloc.c malloc",
        ),
        (
            "libc.so.6 a.c fopen@@GLIBC_2.2.5",
            "libc.so.6 a.c fopen@@GLIBC_2.34",
        ),
        (
            "app a.rs app::run::h0123456789abcdef",
            "app a.rs app::run::hfedcba9876543210",
        ),
        (
            "app a.rs _ZN3app3run17h0123456789abcdefE",
            "app a.rs _ZN3app3run17hfedcba9876543210E",
        ),
        ("app a.c scan.isra.0", "app a.c scan.constprop.1"),
        ("app a.cc scan(int) [clone .isra.0]", "app a.cc scan(int)"),
        (
            "??? /a/s.php {closure:/a/s.php:6-8}",
            "??? /b/s.php {closure:/b/s.php:9-11}",
        ),
    ] {
        assert_eq!(
            partners(&[before], &["app z.c other", after]),
            [Some(1)],
            "{before}"
        );
    }
}

#[test]
fn matching_does_not_guess() {
    let statics = ["/old/app /old/x/u.c f", "/old/app /old/y/u.c f"];
    assert_eq!(
        partners(
            &statics,
            &["/new/app /new/y/u.c f", "/new/app /new/x/u.c f"]
        ),
        [Some(1), Some(0)]
    );
    assert_eq!(partners(&statics, &["/new/app ??? f"]), [None, None]);
    assert_eq!(partners(&["app a.c f"], &["app b.c f"]), [None]);
    assert_eq!(
        partners(
            &["libc-2.20.so ??? 0x0000f20"],
            &["libc.so.6 ??? 0x0000f20"]
        ),
        [None]
    );

    let [before, after] =
        ["basic", "basic-after"].map(|name| read(fixture(&format!("callgrind/{name}.callgrind"))));
    for (id, partner) in before.function_ids().zip(match_functions(&before, &after)) {
        let file = |profile: &Profile, id| {
            profile
                .paths
                .get(profile.function(id).file.0)
                .replace("vm-next", "vm")
        };
        if !before.name(id).starts_with("0x") {
            assert_eq!(
                partner.map(|id| (after.name(id), file(&after, id))),
                Some((before.name(id), file(&before, id)))
            );
        }
    }
}
