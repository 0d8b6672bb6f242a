//! zip and tar files give their files, whole, or else an error.

mod compressors;
mod support;

use compressors::{bzip2, xz, zstd};
use profscope_model::Result;
use profscope_readers::input::archive;
use std::io::Write;
use support::*;

type Files = Vec<(String, Vec<u8>)>;

fn files() -> Files {
    vec![
        ("runs/1.folded".into(), b"main;parse 3\n".into()),
        ("runs/2.folded".into(), b"main;draw 4\n".into()),
    ]
}

fn tar(files: &Files) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (path, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, path, &bytes[..]).unwrap();
    }
    builder.into_inner().unwrap()
}

fn zip(files: &Files) -> Vec<u8> {
    let mut archive = rawzip::ZipArchiveWriter::new(Vec::new());
    for (path, bytes) in files {
        let file = archive
            .new_file(path)
            .compression_method(rawzip::CompressionMethod::DEFLATE);
        let (mut entry, config) = file.start().unwrap();
        let mut writer = config.wrap(flate2::write::DeflateEncoder::new(
            &mut entry,
            Default::default(),
        ));
        writer.write_all(bytes).unwrap();
        let (encoder, descriptor) = writer.finish().unwrap();
        encoder.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap()
}

fn unpacked(bytes: &[u8]) -> Result<Files> {
    let mut found = Vec::new();
    archive::unpack(bytes, &mut |file| found.push((file.path, file.bytes)))?;
    Ok(found)
}

#[test]
fn every_kind_gives_the_same_files() {
    let plain = tar(&files());
    for bytes in [
        zip(&files()),
        gzip(&plain),
        xz(&plain),
        zstd(&plain),
        bzip2(&plain),
        plain,
    ] {
        assert_eq!(
            profscope_readers::input::inspect("files", &bytes[..]).content,
            profscope_plan::Content::Archive
        );
        assert_eq!(unpacked(&bytes), Ok(files()));
    }
}

#[test]
fn hidden_files_are_left_out() {
    let hidden =
        [".git/config", "__MACOSX/runs/1.folded"].map(|path| (path.into(), b"x 1\n".into()));
    assert_eq!(
        unpacked(&zip(&[files(), hidden.into()].concat())),
        Ok(files())
    );
}

#[test]
fn an_archive_may_hold_another_but_no_third() {
    let twice = zip(&vec![("runs.tar.gz".into(), gzip(&tar(&files())))]);
    assert_eq!(unpacked(&twice).unwrap()[1].0, "runs.tar.gz/runs/2.folded");
    let thrice = zip(&vec![("artifact.zip".into(), twice)]);
    assert!(
        unpacked(&thrice)
            .unwrap_err()
            .message
            .contains("archives within archives")
    );
}

#[test]
fn no_cut_loses_a_file_silently() {
    for bytes in [zip(&files()), tar(&files()), gzip(&tar(&files()))] {
        for end in 0..bytes.len() {
            assert!(
                unpacked(&bytes[..end])
                    .ok()
                    .is_none_or(|found| found == files()),
                "cut at {end}"
            );
        }
    }
}

#[test]
fn a_file_that_claims_too_much_is_refused_unread() {
    let mut header = tar::Header::new_gnu();
    header.set_path("huge").unwrap();
    header.set_size(2 << 30);
    header.set_cksum();
    assert!(
        unpacked(header.as_bytes())
            .unwrap_err()
            .message
            .contains("1 GiB")
    );
}

#[test]
fn a_hard_link_is_not_lost_silently() {
    let (mut builder, mut header) = (tar::Builder::new(Vec::new()), tar::Header::new_gnu());
    header.set_entry_type(tar::EntryType::Link);
    header.set_size(0);
    builder
        .append_link(&mut header, "2.folded", "1.folded")
        .unwrap();
    assert!(
        unpacked(&builder.into_inner().unwrap())
            .unwrap_err()
            .message
            .contains("hard links")
    );
}
