//! Gives the layout of a report's payload its version: a checksum of the code that defines it.
//!
//! The payload does not describe itself, so a viewer with another layout could read wrong figures from it without
//! noticing. A checksum changes more often than it must, but nobody can forget to change it.

use walkdir::WalkDir;

const DEFINING_CODE: [&str; 4] = [
    "../model/src",
    "../analysis/src",
    "src/files",
    "src/export/report.rs",
];

fn main() -> std::io::Result<()> {
    let mut checksum = crc32fast::Hasher::new();
    for path in DEFINING_CODE {
        println!("cargo::rerun-if-changed={path}");
        for entry in WalkDir::new(path).sort_by_file_name() {
            let path = entry?.into_path();
            if path.extension().is_some_and(|ending| ending == "rs") {
                // A checkout on Windows may have other line ends.
                for line in std::fs::read_to_string(path)?.lines() {
                    checksum.update(line.as_bytes());
                }
            }
        }
    }
    println!("cargo::rustc-env=REPORT_LAYOUT={:08x}", checksum.finalize());
    Ok(())
}
