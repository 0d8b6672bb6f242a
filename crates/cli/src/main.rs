use profscope_core::analysis::{Measure, default_measure};
use profscope_views::export::{self, Subject};
use std::io::Write;

fn main() -> anyhow::Result<()> {
    let args: Vec<String> = std::env::args().collect();
    let option = |name: &str| args.iter().position(|arg| arg == name).map(|at| &args[at + 1]);
    let executable = option("--executable").map(std::fs::read).transpose()?;
    let profile = profscope_core::input::read(std::fs::File::open(&args[2])?, executable.as_deref())?;
    let measure = Measure::of_event(&profile, default_measure(&profile));
    let subject = Subject { profile: &profile, parts: &profile.default_parts(), measure: &measure };
    let converted = match option("--to").map(String::as_str) {
        Some("callgrind") => export::callgrind::convert(&subject),
        Some("folded") => export::folded::convert(&subject),
        Some("pprof") => export::pprof::convert(&subject),
        _ => export::json::convert(&subject),
    };
    Ok(std::io::stdout().write_all(&converted.bytes)?)
}
