//! Which files of a folder `diff` takes as runs, which it passes over, and which it refuses as runs that failed.

mod support;

use support::*;

#[test]
fn a_backup_or_a_picture_is_no_run() {
    let picture = std::fs::read_to_string(fixture("flame_graph/py-spy.svg")).unwrap();
    let side = |name, cost: u32| {
        let recording =
            |cost| format!("app 7 1.000000: {cost} cycles:\n\t10 work+0x1 (/bin/app)\n\n");
        let files = [
            ("perf.txt", &*recording(cost)),
            ("perf.txt.old", &recording(300)),
            ("flame.svg", &picture),
        ];
        folder(name, &files)
    };
    let (before, after) = (side("backup-before", 100), side("backup-after", 500));
    let (code, text, errors) = diff(&before, &after, &["--fail-above", "2"]);
    assert!(code == 1 && text.contains("100 → 500"), "{text}");
    for note in ["perf.txt.old is a backup", "flame.svg is a picture"] {
        assert!(errors.contains(note), "{errors}");
    }
}

#[test]
fn a_failed_run_is_noticed_however_the_runs_are_named() {
    let good = "main;work 5\n";
    for (run, failed, text) in [
        ("prof-7c41e.folded", "prof-fbeda.folded", ""),
        ("alpha.folded", "beta.folded", "Segmentation fault\n"),
        ("callgrind.out.81", "callgrind.out.95", ""),
        (
            "run-2026-01-05T10-00.txt",
            "run-2026-01-05T10-07.txt",
            "Killed\n",
        ),
        ("1.folded.gz", "2.folded", ""),
        ("prof.XkQzP", "prof.mWnRt", ""),
        ("run-xk7Qz.txt", "run-mW2nR.txt", "Killed\n"),
    ] {
        let side = folder("failed-run", &[(run, good), (failed, text)]);
        let (code, _, errors) = diff(&side, &side, &["--fail-above", "2"]);
        assert!(code == 2 && errors.contains(failed), "{errors}");
    }
}

#[test]
fn a_folder_may_hold_a_log_but_no_run_that_failed() {
    let with = |name, file, other: &str| {
        let side = folder(
            name,
            &[("1", BEFORE), ("2", BEFORE), (file, other), (".hidden", "")],
        );
        let (code, _, errors) = diff(&side, &side, &["--fail-above", "1", "--event", "Dr"]);
        (code, errors)
    };
    let (code, errors) = with("with-log", "run.log", "Starting the benchmark.\n");
    assert!(
        code == 0 && errors.contains("run.log is no profile"),
        "{errors}"
    );
    for (name, other, message) in [
        ("with-empty", "", "empty"),
        ("with-bad", "events: Ir\nfn=a\n1 2x\n", "Line 3"),
        (
            "with-cut",
            &BEFORE[..BEFORE.rfind("fn=").unwrap() + 2],
            "cannot judge",
        ),
        ("with-stacks", "main;work 5\n", "not runs of one kind"),
        (
            "with-other-events",
            "events: Ir\nfn=main\n1 20\n",
            "Not every run has this event",
        ),
    ] {
        let (code, errors) = with(name, "3", other);
        assert!(code == 2 && errors.contains(message), "{name}: {errors}");
    }
    assert!(
        diff(&folder("no-runs", &[]), "-", &[])
            .2
            .contains("holds no profile")
    );
}

#[test]
fn what_a_job_leaves_beside_its_runs_is_no_failed_run() {
    let good = "main;work 5\n";
    for (runs, other) in [
        (["1.txt", "2.txt"], "stderr.txt"),
        (["1.out", "2.out"], "nohup.out"),
        (["run1", "run2"], "DONE"),
        (["run1.out", "run2.out"], "run1.log"),
    ] {
        let side = folder(
            "leftovers",
            &[(runs[0], good), (runs[1], good), (other, "")],
        );
        assert_eq!(diff(&side, &side, &["--fail-above", "2"]).0, 0, "{other}");
    }
}
