//! Which of the user's files is the source file that a profile names.

const EXTENSIONS: &str = "c h cc cpp cxx c++ hh hpp hxx inc inl ipp tcc s asm m mm rs go zig d f f90 f95 pas adb ads \
                          swift java kt cs py rb php phtml pl lua js mjs cjs jsx ts tsx sh";

pub fn is_plainly_source(name: &str) -> bool {
    // Profilers put the name of the script after their own: `cachegrind.out.index.php`.
    !name.contains(".out.")
        && name
            .rsplit_once('.')
            .is_some_and(|(_, ending)| EXTENSIONS.split(' ').any(|extension| extension.eq_ignore_ascii_case(ending)))
}

fn steps_from_end(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit(['/', '\\']).filter(|step| !step.is_empty() && *step != ".")
}

/// The indices of the paths that share the longest suffix with `wanted`. More than one is a tie.
pub fn best_matches<'a>(wanted: &str, paths: impl Iterator<Item = &'a str>) -> Vec<usize> {
    let (mut longest, mut best) = (1, Vec::new());
    for (index, path) in paths.enumerate() {
        let shared = steps_from_end(wanted).zip(steps_from_end(path)).take_while(|(a, b)| a == b).count();
        if shared > longest {
            longest = shared;
            best.clear();
        }
        if shared == longest {
            best.push(index);
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_suffix_of_whole_steps_wins() {
        let matches = |wanted| best_matches(wanted, ["p/a/util.c", "p/b/util.c", "p/myutil.c"].into_iter());
        assert_eq!(matches("/build/b/./util.c"), [1]);
        assert_eq!(matches(r"C:\build\a\util.c"), [0]);
        assert_eq!(matches("/build/util.c"), [0, 1]);
        assert!(matches("/p/a/til.c").is_empty());
    }

    #[test]
    fn a_profile_named_after_its_script_is_not_source() {
        assert!(is_plainly_source("Main.CPP"));
        assert!(!is_plainly_source("cachegrind.out.index.php"));
        assert!(!is_plainly_source("gprof.txt"));
    }
}
