//! A raw `gmon.out` with its ELF executable, which gives the numbers that gprof would print.
//!
//! The layout is in `gprof/gmon_out.h` of GNU binutils, and the manual's chapter "Details of Profiling" describes it:
//! <https://sourceware.org/binutils/docs/gprof/>

mod executable;
mod pairing;
mod records;
mod times;

pub(crate) use pairing::NEEDS_EXECUTABLE;

use super::gprof::{ONE, describe};
use crate::common::reader::{Entry, Head, Reader};
use executable::Executable;
use profscope_model::profile::{Builder, Format, Function};
use profscope_model::{Error, Result, limits};
use records::Records;
use times::{Calls, Time};

/// In a static executable, the profiler samples itself. gprof leaves that time out.
const OVERHEAD: [&[u8]; 6] = [
    b"mcount",
    b"_mcount",
    b"__mcount",
    b"__mcount_internal",
    b"_gprof_mcount",
    b"__mcleanup",
];

pub(super) const ENTRY: Entry = Entry {
    format: &Format::new("gmon", "gmon.out"),
    listed_as: &[],
    probe,
    reader: Reader::WithExecutable(|input, aids, out| pairing::read(input, aids, read, out)),
};

fn probe(head: &Head) -> bool {
    head.bytes.starts_with(b"gmon\x01\0\0\0") || head.bytes.starts_with(b"gmon\0\0\0\x01")
}

fn mismatch(reason: &str) -> Error {
    Error::new(format!(
        "This gmon.out was not written by this executable: {reason}. Use the very build that was run."
    ))
}

fn read(gmon: &[u8], executable: &[u8], out: &mut Builder) -> Result<()> {
    let executable = Executable::read(executable)?;
    let records = Records::read(gmon, executable.machine())?;
    let bias = executable.load_bias(&records)?;
    if let Some(offset) = records.damage {
        return Err(Error::new(format!(
            "This gmon.out is damaged: the record at byte {offset} is of no known kind."
        )));
    }
    if records.is_cut {
        out.warn_file_incomplete("The gmon.out is cut off. This shows what it holds up to there.");
    }
    let (rate, unit) = records
        .histograms
        .first()
        .map_or((0, "seconds"), |first| (first.rate, &first.unit));
    if records
        .histograms
        .iter()
        .any(|histogram| histogram.rate != rate || histogram.unit != unit)
    {
        return Err(Error::new(
            "The histograms of this gmon.out differ in their sampling rates, so they cannot be added.",
        ));
    }
    if rate == 0 {
        out.warn_file(
            "The gmon.out has no sampling rate, so it gives no times. Its calls are right.",
        );
    }

    let mut self_cost = vec![0.0; executable.symbols.len()];
    let mut samples = 0;
    for histogram in records.histograms.iter().filter(|_| rate > 0) {
        times::assign_samples(histogram, bias, &executable.symbols, &mut self_cost);
        samples += histogram.counts().sum::<u64>();
    }
    let in_profiler = executable
        .symbols
        .iter()
        .zip(&mut self_cost)
        .filter(|(symbol, _)| OVERHEAD.contains(&symbol.name));
    let overhead = in_profiler
        .map(|(_, self_cost)| std::mem::take(self_cost))
        .sum::<f64>()
        .round() as u64;
    if overhead > 0 {
        out.fact("Profiler's own samples", &format!("{overhead}, left out"));
    }
    let calls = count_calls(&records, bias, &executable)?;
    let period = (rate > 0).then(|| 1.0 / rate as f64);
    describe(
        Some(unit).filter(|&unit| !["seconds", ""].contains(&unit)),
        period,
        !calls.is_empty(),
        out,
    );
    out.set_samples(0, period.map(|_| samples.saturating_sub(overhead)));
    add_functions(&executable, &self_cost, &calls, period.unwrap_or(0.0), out);
    Ok(())
}

fn count_calls(records: &Records, bias: u64, executable: &Executable) -> Result<Calls> {
    let symbol_at = |address: u64| executable.symbol_at(address.wrapping_sub(bias));
    let mut calls = Calls::new();
    for arc in &records.arcs {
        if let Some(ends) = symbol_at(arc.from).zip(symbol_at(arc.to)) {
            // A file within the size limit holds too few 32-bit counts to overflow.
            *calls.entry(ends).or_default() += arc.calls as i64;
            limits::EDGES.check(calls.len() as u64)?;
        }
    }
    Ok(calls)
}

fn add_functions(
    executable: &Executable,
    self_cost: &[f64],
    calls: &Calls,
    period: f64,
    out: &mut Builder,
) {
    // Whole samples are what gprof prints at the usual rate, and finer digits would only be noise.
    let cost = |samples: f64| (samples.round() * period * ONE as f64).round() as i64;
    let sum = |time: Time| cost(time.self_cost).saturating_add(cost(time.children));
    let propagation = times::propagate(self_cost, calls);
    let mut is_shown: Vec<_> = self_cost.iter().map(|&self_cost| self_cost > 0.0).collect();
    for &(caller, callee) in calls.keys() {
        is_shown[caller] = true;
        is_shown[callee] = true;
    }
    let mut ids = vec![Default::default(); self_cost.len()];
    for (index, symbol) in executable
        .symbols
        .iter()
        .enumerate()
        .filter(|&(index, _)| is_shown[index])
    {
        let name = out.name(&String::from_utf8_lossy(symbol.name));
        let file = out.path(&String::from_utf8_lossy(symbol.file));
        ids[index] = out.distinct_function(Function {
            name,
            file,
            ..Function::default()
        });
        out.add_self_cost(ids[index], &[cost(self_cost[index])]);
        if !calls.is_empty() {
            out.state_inclusive(ids[index], &[sum(propagation.functions[index])]);
        }
    }
    for (&(caller, callee), &count) in calls {
        let time = propagation
            .arcs
            .get(&(caller, callee))
            .map(|&time| sum(time));
        out.add_edge(
            ids[caller],
            ids[callee],
            count,
            time.as_ref().map(std::slice::from_ref),
        );
        out.state_calls(ids[callee], count);
    }
    out.state_total(0, cost(self_cost.iter().sum()));
}
