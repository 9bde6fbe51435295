//! Whisper's languages, by code.

use anyhow::{Result, ensure};

use crate::model::Model;

const OTHER_SCRIPTS: &str = "am ar as ba be bg bn bo el fa gu he hi hy ja ka kk km kn ko lo mk ml mn mr my ne pa \
                             ps ru sa sd si sr ta te tg th tt uk ur yi yue zh";
const WITHOUT_SPACES: &str = "ja km lo my th yue zh";

/// The code to decode with, or nothing if the language is to be detected. A region, as in `en_GB`, is ignored.
pub fn pinned(model: &Model, wanted: Option<&str>) -> Result<String> {
    let code = wanted.unwrap_or_default().split(['-', '_']).next().unwrap_or_default().to_lowercase();
    if !model.is_multilingual() {
        ensure!(
            matches!(&*code, "" | "en"),
            "this speech model knows only English: for {code:?}, choose one without .en"
        );
        return Ok("en".into());
    }
    let known = code.is_empty() || (code.len() <= 3 && model.tokens.special(&code).is_some());
    ensure!(known, "Whisper knows no language {code:?}: give a code such as en, de or ja");
    Ok(code)
}

pub fn is_written_in_latin(code: &str) -> bool {
    OTHER_SCRIPTS.split(' ').all(|other| other != code)
}

pub fn has_spaces(code: &str) -> bool {
    WITHOUT_SPACES.split(' ').all(|other| other != code)
}

pub fn is_latin(text: &str) -> bool {
    text.chars().all(|c| !c.is_alphabetic() || matches!(c, ..'\u{370}' | '\u{1E00}'..='\u{1EFF}'))
}
