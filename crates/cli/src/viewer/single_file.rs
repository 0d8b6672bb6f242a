//! Takes the viewer out of `profscope.html`, and puts it into a report. `www/js/single-file.js` does the same in the page.

use anyhow::{Context, Result, anyhow, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::read::GzDecoder;
use profscope_views::export::REPORT_SCHEMA;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::Read;
use std::path::Path;

#[cfg(feature = "viewer")]
const EMBEDDED: Option<&str> = Some(include_str!("../../../../dist/profscope.html"));
#[cfg(not(feature = "viewer"))]
const EMBEDDED: Option<&str> = None;

const DATA_BLOCK_TAG: &str = r#"<script id="profscope-data" type="application/json">"#;
/// The assets come first in the data block, so this much of a file holds them even if it is a huge report.
const MOST_VIEWER_BYTES: u64 = 64_000_000;
/// In base64 this comes near the longest string that Chromium can hold, which is 512 MiB.
const MOST_PAYLOAD_BYTES: usize = 380_000_000;
const WHERE_TO_GET_ONE: &str = "Each release has a viewer, profscope-VERSION.html, and archives of the tool with that viewer \
                                built in. In a checkout of this tool's commit, `./dev build` writes it to dist/profscope.html.";

/// Each is gzipped and in base64.
#[derive(Serialize, Deserialize)]
struct Assets {
    #[serde(rename = "shell.txt")]
    shell: String,
    #[serde(rename = "app.wasm")]
    app: String,
    #[serde(rename = "report.wasm")]
    worker: String,
    #[serde(rename = "notices.txt")]
    notices: String,
}

#[derive(Serialize)]
struct DataBlock<'a> {
    assets: &'a Assets,
    report: SavedReport<'a>,
}

#[derive(Serialize)]
struct SavedReport<'a> {
    view: &'a str,
    profiles: [&'a str; 1],
}

/// A viewer whose version can read the payloads that this program writes.
pub struct Viewer {
    assets: Assets,
    /// The page, up to its data block and from there on.
    head: String,
    tail: String,
}

impl Viewer {
    /// The one in `file`, or else the one that is built in.
    pub fn load(file: Option<&Path>) -> Result<Self> {
        let Some(path) = file else {
            let advice = || {
                anyhow!(
                    "This build of profscope has no viewer. Name one with --viewer FILE. {WHERE_TO_GET_ONE}"
                )
            };
            return Self::of_page(EMBEDDED.ok_or_else(advice)?);
        };
        let read = || {
            let page = read_some(File::open(path)?)?;
            Self::of_page(&String::from_utf8_lossy(&page))
        };
        read().with_context(|| path.display().to_string())
    }

    fn of_page(page: &str) -> Result<Self> {
        let (viewer, worker) = Self::take_apart(page).ok_or_else(|| {
            anyhow!(
                "This is not Profscope's viewer as one file, or it is damaged. {WHERE_TO_GET_ONE}"
            )
        })?;
        ensure!(
            memchr::memmem::find(&worker, REPORT_SCHEMA.as_bytes()).is_some(),
            "This viewer is from another version of Profscope than this tool ({}), and could misread its reports. {WHERE_TO_GET_ONE}",
            env!("CARGO_PKG_VERSION")
        );
        Ok(viewer)
    }

    /// Splits a viewer's page. Also returns its `report.wasm`, the module that will read the payload.
    fn take_apart(page: &str) -> Option<(Self, Vec<u8>)> {
        let assets = page
            .split_once(DATA_BLOCK_TAG)?
            .1
            .strip_prefix(r#"{"assets":"#)?;
        let assets = Assets::deserialize(&mut serde_json::Deserializer::from_str(assets)).ok()?;
        let (shell, worker) = (
            String::from_utf8(unpack(&assets.shell)?).ok()?,
            unpack(&assets.worker)?,
        );
        unpack(&assets.app)?;
        let (head, tail) = shell.split_at(shell.find(DATA_BLOCK_TAG)? + DATA_BLOCK_TAG.len());
        Some((
            Self {
                assets,
                head: head.into(),
                tail: tail.into(),
            },
            worker,
        ))
    }

    /// `view` is the parameters of a link.
    pub fn report(&self, view: &str, payload: &[u8]) -> Result<String> {
        ensure!(
            payload.len() <= MOST_PAYLOAD_BYTES,
            "Packed, this profile has more than {} MB, which is too much for a page. Drop the file on the viewer instead.",
            MOST_PAYLOAD_BYTES / 1_000_000
        );
        let block = serde_json::to_string(&DataBlock {
            assets: &self.assets,
            report: SavedReport {
                view,
                profiles: [""],
            },
        })?;
        // Escape "<", so that no text in the block, such as "</script>", can end its element. The payload has none, and is
        // so large that it is encoded straight into the page.
        let block = block.replace('<', "\\u003c");
        let (start, end) = block.split_at(block.len() - r#""]}}"#.len());
        let mut page = String::with_capacity(
            self.head.len() + block.len() + payload.len() / 3 * 4 + 4 + self.tail.len(),
        );
        page.extend([&self.head, start]);
        BASE64_STANDARD.encode_string(payload, &mut page);
        page.extend([end, &self.tail]);
        Ok(page)
    }
}

fn read_some(input: impl Read) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.take(MOST_VIEWER_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn unpack(packed: &str) -> Option<Vec<u8>> {
    read_some(GzDecoder::new(&BASE64_STANDARD.decode(packed).ok()?[..])).ok()
}
