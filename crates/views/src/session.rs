use crate::export::Converted;
use profscope_core::Result;
use profscope_core::profile::Profile;
use profscope_protocol::{Answer, Export, Lens, Question, Redact, Summary};

/// One open profile, with its baseline and source files if it has them.
pub struct Session {}

#[allow(unused_variables)]
impl Session {
    pub fn new(profile: Profile) -> Self { todo!() }
    /// From the bytes of [`Export::Report`].
    pub fn from_report(bytes: &[u8]) -> Result<Self> { todo!() }
    pub fn summary(&self) -> Summary { todo!() }
    /// This profile as bytes for [`Profile::from_snapshot`], to be the baseline of another session.
    pub fn as_baseline(&mut self) -> Vec<u8> { todo!() }
    /// Fails, and changes nothing, if the two have no event in common.
    pub fn set_baseline(&mut self, baseline: Option<Profile>) -> Result<()> { todo!() }
    pub fn add_source(&mut self, file: u32, text: String) { todo!() }
    /// Ids, parts and events that the profile does not have are ignored.
    pub fn answer(&mut self, lens: &Lens, question: &Question) -> Answer { todo!() }
    pub fn export(&mut self, lens: &Lens, export: &Export, redact: Option<Redact>) -> Converted { todo!() }
}
