//! Back and Forward.

use super::*;

const LINK_A: &str = "#profile=a.out";
const LINK_B: &str = "#profile=b.out";

impl Page {
    fn go(&mut self, distance: isize) {
        let arrival = self.history.go(distance);
        self.run(arrival);
    }

    fn back(&mut self) {
        self.go(-1);
    }

    fn forward(&mut self) {
        self.go(1);
    }

    fn follow(&mut self, fragment: &str) {
        let arrival = self.history.follow(fragment);
        self.run(arrival);
    }

    #[track_caller]
    fn assert_shows(&self, profile: u32, tab: Option<ViewTab>) {
        assert_eq!(self.workspace.phase(), Phase::Showing(profile));
        assert_eq!(self.view_tab(), tab);
    }
}

#[test]
fn back_undoes_a_change_and_forward_redoes_it() {
    let mut page = Page::showing(&["a.out"]);
    assert_eq!(page.history.entry_count(), 1);
    page.run(ViewChange::Tab(ViewTab::Flame));
    page.back();
    page.assert_shows(1, None);
    page.forward();
    page.assert_shows(1, Some(ViewTab::Flame));
    assert_eq!(page.history.entry_count(), 2);
}

#[test]
fn typing_is_one_step() {
    let mut page = Page::showing(&["a.out"]);
    page.run(ViewChange::Filter("m".into()));
    page.run(ViewChange::Filter("ma".into()));
    assert_eq!(page.history.entry_count(), 2);
}

#[test]
fn a_step_that_the_browser_refuses_amends_the_present_one() {
    let mut page = Page::showing(&["a.out"]);
    page.history.refuses_entries = true;
    page.run(ViewChange::Tab(ViewTab::Flame));
    page.history.refuses_entries = false;
    page.run(ViewChange::Tab(ViewTab::Tree));
    assert_eq!(page.history.entry_count(), 2);
    page.back();
    page.assert_shows(1, Some(ViewTab::Flame));
}

#[test]
fn a_jump_over_several_entries_retraces_as_many_steps() {
    let mut page = Page::showing(&["a"]);
    for tab in [ViewTab::Flame, ViewTab::Tree, ViewTab::Treemap] {
        page.run(ViewChange::Tab(tab));
    }
    page.go(-3);
    page.assert_shows(1, None);
    page.go(2);
    page.assert_shows(1, Some(ViewTab::Tree));
}

/// Two entries showed the first profile, and the three after them showed the one that is closed.
fn after_closing_a_profile() -> Page {
    let mut page = Page::showing(&["a", "b"]);
    page.run(ViewChange::Tab(ViewTab::Flame));
    page.run(Command::Show(2));
    page.run(ViewChange::Tab(ViewTab::Flame));
    page.run(ViewChange::Tab(ViewTab::Tree));
    page.run(Command::Close(2));
    page.assert_shows(1, Some(ViewTab::Flame));
    page
}

#[test]
fn back_and_forward_pass_over_the_steps_of_a_closed_profile() {
    let mut page = after_closing_a_profile();
    for _ in 0..4 {
        page.back();
        page.assert_shows(1, None);
    }
    for _ in 0..4 {
        page.forward();
        page.assert_shows(1, Some(ViewTab::Flame));
    }
}

#[test]
fn a_change_after_passing_over_steps_is_one_step() {
    let mut page = after_closing_a_profile();
    page.back();
    page.run(ViewChange::Tab(ViewTab::Tree));
    page.back();
    page.assert_shows(1, None);
    page.forward();
    page.assert_shows(1, Some(ViewTab::Tree));
}

/// A link on the start screen opened profile 1, which then showed its flame graph and its call tree.
fn linked_with_two_changes() -> Page {
    let mut page = Page::start(Start::Link(String::new()));
    page.follow(LINK_A);
    page.fetch_and_read(1, 100);
    page.run(ViewChange::Tab(ViewTab::Flame));
    page.run(ViewChange::Tab(ViewTab::Tree));
    page
}

#[test]
fn going_back_to_the_entry_of_the_start_screen_loses_no_step() {
    let mut page = linked_with_two_changes();
    page.go(-3);
    page.assert_shows(1, None);
    page.go(3);
    page.assert_shows(1, Some(ViewTab::Tree));
}

#[test]
fn back_from_a_link_that_is_still_loading_returns_to_the_last_view() {
    let mut page = linked_with_two_changes();
    page.follow(LINK_B);
    page.back();
    page.assert_shows(1, Some(ViewTab::Tree));
}

#[test]
fn back_from_a_link_that_failed_returns_to_the_last_view() {
    let mut page = linked_with_two_changes();
    page.follow(LINK_B);
    page.send(PageEvent::Fetched {
        profile: 2,
        outcome: Err("Not found.".into()),
    });
    page.back();
    page.assert_shows(1, Some(ViewTab::Tree));
}

#[test]
fn a_link_to_the_present_address_is_no_further_step() {
    let mut page = linked_with_two_changes();
    for profile in 2..=4 {
        page.follow(LINK_B);
        page.fetch_and_read(profile, 100 * u64::from(profile));
    }
    page.back();
    page.assert_shows(1, Some(ViewTab::Tree));
    page.forward();
    page.assert_shows(4, None);
}

#[test]
fn the_address_follows_the_step_past_those_of_a_closed_link() {
    let mut page = linked_with_two_changes();
    page.follow(LINK_B);
    page.fetch_and_read(2, 100);
    page.follow("#profile=c.out");
    page.fetch_and_read(3, 100);
    page.run(Command::Close(2));
    page.back();
    page.assert_shows(1, Some(ViewTab::Tree));
    assert_eq!(page.history.fragment(), LINK_A);
}

#[test]
fn after_closing_the_shown_link_back_undoes_a_change_at_once() {
    let mut page = linked_with_two_changes();
    page.follow(LINK_B);
    page.fetch_and_read(2, 100);
    page.run(Command::Close(2));
    assert_eq!(page.history.fragment(), LINK_A);
    page.back();
    page.assert_shows(1, Some(ViewTab::Flame));
    page.forward();
    page.assert_shows(1, Some(ViewTab::Tree));
    assert_eq!(page.history.fragment(), LINK_A);
}

#[test]
fn a_link_that_arrives_after_back_leaves_the_view_of_the_same_file() {
    let mut page = linked_with_two_changes();
    page.follow("#profile=a.out&view=treemap");
    page.back();
    page.fetch_and_read(2, 100);
    page.assert_shows(2, Some(ViewTab::Tree));
    page.back();
    page.assert_shows(2, Some(ViewTab::Flame));
}

#[test]
fn a_comparison_that_arrives_after_back_waits_for_the_new_tab_of_its_baseline() {
    let mut page = Page::start(Start::Link("#profile=a.out&baseline=b.out".into()));
    page.fetch_and_read(1, 100);
    page.fetch_and_read(2, 100);
    page.finish_comparing(Ok(ProfileInfo::default()));
    page.follow("#profile=a.out&baseline=b.out&view=flame");
    page.back();
    page.fetch_and_read(3, 100);
    page.fetch_and_read(4, 100);
    page.finish_comparing(Ok(ProfileInfo::default()));
    page.assert_shows(3, None);
    assert_eq!(page.profile(3).baseline.as_ref().unwrap().id, Some(4));
}

/// Follows a link to a file of 100 bytes, and then again when it has this size.
fn link_followed_again(size: u64) -> Page {
    let mut page = Page::start(Start::Link("#profile=runs/a.out&view=flame".into()));
    assert_eq!(
        page.effects,
        [Effect::Fetch {
            profile: 1,
            file: RemoteFile::Link("runs/a.out".into())
        }]
    );
    page.fetch_and_read(1, 100);
    page.follow("#profile=runs/a.out&view=tree");
    assert_eq!(page.tabs().len(), 2);
    page.fetch_and_read(2, size);
    assert_eq!(page.tabs(), ["a.out"]);
    assert_eq!(page.view_tab(), Some(ViewTab::Tree));
    page
}

#[test]
fn a_link_followed_again_keeps_its_steps_even_if_the_file_has_changed() {
    let mut page = link_followed_again(200);
    page.back();
    assert_eq!(page.view_tab(), Some(ViewTab::Flame));
}
