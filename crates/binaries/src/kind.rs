//! Tells a companion from a profile, by its name and its first bytes.

use profscope_model::names::base_name;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Elf,
    /// An executable, library or dSYM file of macOS, or any universal file.
    MachO,
    /// An object file of macOS or a static library of them, where a binary without a dSYM has its debug information.
    ObjectFile,
    /// An executable or library of Windows.
    Pe,
    /// The debug file of a [`Kind::Pe`].
    Pdb,
    /// A copy of `/proc/kallsyms`.
    KernelSymbols,
    /// The `perf-PID.map` in which a JIT compiler names its code, with that process id.
    PerfMap(u32),
    SourceMap,
}

impl Kind {
    /// [`Kind::of`] needs no more of a file.
    pub const HEAD_BYTES: u64 = 64;

    pub fn of(path: &str, head: &[u8]) -> Option<Self> {
        let stem = base_name(path).strip_suffix(".map");
        let process = stem.and_then(|stem| stem.strip_prefix("perf-")?.parse().ok());
        let text = head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head);
        match (head, text.trim_ascii_start()) {
            // An ELF object file (`.o`) is no companion. Its type is 1, in either byte order.
            ([0x7f, b'E', b'L', b'F', ..], _) => {
                (!matches!(head.get(16..18), Some([1, 0] | [0, 1]))).then_some(Self::Elf)
            }
            ([0xcf, 0xfa, 0xed, 0xfe, ..], _) if head.get(12..16) == Some(&[1, 0, 0, 0]) => {
                Some(Self::ObjectFile)
            }
            // The name of the first member tells a library of macOS from those of Linux and Windows.
            _ if head.starts_with(b"!<arch>\n#1/") || head.starts_with(b"!<arch>\n__.SYMDEF") => {
                Some(Self::ObjectFile)
            }
            _ if head.starts_with(crate::pdb::MAGIC) => Some(Self::Pdb),
            ([0xce | 0xcf, 0xfa, 0xed, 0xfe, ..], _) => Some(Self::MachO),
            // A universal binary. A Java class has the same magic, but then its version, which is larger than any count
            // of architectures.
            ([0xca, 0xfe, 0xba, 0xbe | 0xbf, 0, 0, 0, ..=20, ..], _) => Some(Self::MachO),
            ([b'M', b'Z', _, 0 | 1, ..], _) => Some(Self::Pe),
            _ if process.is_some() => process.map(Self::PerfMap),
            // A server may put `)]}'` before a source map, so that it cannot be run as a script.
            (_, [b'{' | b')', ..]) if stem.is_some() => Some(Self::SourceMap),
            _ => is_kernel_symbol(text).then_some(Self::KernelSymbols),
        }
    }
}

/// As in `ffffffff81000000 T _text`. The first symbols of the list may lie at 0.
fn is_kernel_symbol(line: &[u8]) -> bool {
    let Some((address, [b' ', kind, b' ', name, ..])) = line.split_at_checked(16) else {
        return false;
    };
    address.iter().all(u8::is_ascii_hexdigit)
        && (address.starts_with(b"ff") || address.iter().all(|&digit| digit == b'0'))
        && b"TtAaDd".contains(kind)
        && (name.is_ascii_alphabetic() || *name == b'_')
}
