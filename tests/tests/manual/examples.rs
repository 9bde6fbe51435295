//! The shell examples of each page run in order on a fresh desktop. "```sh no-run" marks one that cannot.

use omatron_tests::Desktop;

use crate::{pages, read};

#[test]
fn the_examples_of_every_page_work() {
    let mut ran = 0;
    for page in pages() {
        let text = read(&page);
        let blocks = text.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
        let examples: Vec<_> = blocks.collect();
        if examples.is_empty() {
            continue;
        }
        let desktop = Desktop::with_voice();
        for example in examples {
            let output = desktop.run(&["timeout", "120", "bash", "-exc", example]);
            assert!(output.code == 0, "{}:\n{}{}", page.display(), output.stdout, output.stderr);
            ran += 1;
        }
    }
    assert!(ran > 5);
}
