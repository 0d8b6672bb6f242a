//! Tells source code by its name.

const EXTENSIONS: &str = "c h cc cpp cxx c++ hh hpp hxx inc inl ipp tcc s asm m mm rs go zig d f f90 f95 pas adb ads \
                          swift java kt cs py rb php phtml pl lua js mjs cjs jsx ts tsx sh";

/// Whether the name ends as those of source files do.
pub fn has_source_name(name: &str) -> bool {
    // Profilers put the name of the script after their own: `cachegrind.out.index.php`.
    !name.contains(".out.")
        && name.rsplit_once('.').is_some_and(|(_, ending)| {
            EXTENSIONS
                .split(' ')
                .any(|extension| extension.eq_ignore_ascii_case(ending))
        })
}
