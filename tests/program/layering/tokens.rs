//! Splits Rust source into words and punctuation, and leaves out comments and quoted text.

/// `::` is one token. Any other punctuation is a token for each character.
pub fn tokens(source: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = source.trim_start();
    while let Some(first) = rest.chars().next() {
        if let Some(length) = comment_length(rest).or_else(|| quoted_length(rest)) {
            rest = rest[length..].trim_start();
            continue;
        }
        let length = if is_word_character(first) {
            rest.find(|character| !is_word_character(character)).unwrap_or(rest.len())
        } else if rest.starts_with("::") {
            2
        } else {
            first.len_utf8()
        };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    tokens
}

pub fn is_word(token: &str) -> bool {
    token.starts_with(is_word_character)
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find('\n').unwrap_or(text.len()));
    }
    let inside = text.strip_prefix("/*")?;
    Some(inside.find("*/").expect("a comment ends") + 4)
}

/// The length of the string or character literal that `text` begins with.
fn quoted_length(text: &str) -> Option<usize> {
    if let Some(after_prefix) = text.strip_prefix('r').or(text.strip_prefix("br")) {
        let after_hashes = after_prefix.trim_start_matches('#');
        let inside = after_hashes.strip_prefix('"')?;
        let end = format!("\"{}", "#".repeat(after_prefix.len() - after_hashes.len()));
        return Some(text.len() - inside.len() + inside.find(&end)? + end.len());
    }
    let mut characters = text.char_indices();
    let (_, quote @ ('"' | '\'')) = characters.next()? else { return None };
    let is_lifetime = quote == '\'' && !text[1..].starts_with('\\') && text.chars().nth(2) != Some('\'');
    if is_lifetime {
        return None;
    }
    while let Some((index, character)) = characters.next() {
        if character == '\\' {
            characters.next();
        } else if character == quote {
            return Some(index + 1);
        }
    }
    None
}
