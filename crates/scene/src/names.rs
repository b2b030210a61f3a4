//! What the names in a model say.

use std::collections::HashMap;

/// Gives out each name once, and after that with a number.
#[derive(Default)]
pub struct UniqueNames(HashMap<String, usize>);

impl UniqueNames {
    pub fn take(&mut self, name: &str) -> String {
        let mut own = name.to_owned();
        while self.has(&own) {
            let count = self.0.entry(name.to_owned()).and_modify(|count| *count += 1).or_default();
            own = format!("{name} ({count})");
        }
        self.0.insert(own.clone(), 1);
        own
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }
}

/// The words of a name, in lower case: "OfficeWindow_02" has "office" and "window".
pub fn words(name: &str) -> Vec<String> {
    let mut words = Vec::<String>::new();
    let mut last = ' ';
    for letter in name.chars() {
        if letter.is_alphabetic() && (!last.is_alphabetic() || (last.is_lowercase() && letter.is_uppercase())) {
            words.push(String::new());
        }
        words
            .last_mut()
            .filter(|_| letter.is_alphabetic())
            .into_iter()
            .for_each(|word| word.extend(letter.to_lowercase()));
        last = letter;
    }
    words
}

/// Whether a word is in a list that spaces part. There, a star stands for the rest of a word.
pub fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|own| match (own.strip_prefix('*'), own.strip_suffix('*')) {
        (Some(_), Some(_)) => word.contains(own.trim_matches('*')),
        (Some(end), None) => word.ends_with(end),
        (None, Some(start)) => word.starts_with(start),
        (None, None) => word == own,
    })
}

fn among(list: &str, is_wanted: impl Fn(&str) -> bool) -> bool {
    list.split_whitespace().any(is_wanted)
}

pub fn says_glass(name: &str) -> bool {
    const WHOLE: &str = "verre verres cristal cristales sklo skla lasi cam geam kaca kính ruit ruiten";
    /// These are glass wherever they stand in a compound word.
    const STEMS: &str = "glas glaz verrière vitrage vitre vitré vitro vidri vidro vidre acristal vetro vetri vetrat \
        szkł szkl szyb zaskl üveg ikkunalasi staklo steklo stikl стекл скло склі γυαλ υαλο 玻璃 ガラス 유리 زجاج זכוכית";
    /// Things that are made of glass, hold it or only sound like it, and let no light through.
    const OPAQUE: &str = "wool wolle laine lana fiber fibre fibra faser gewebe vlies frame rahmen leiste cadre mullion \
        bead gasket tile brick ceramic mosaic opaque spandrel foam schaum dougla glasgow glasur spiegel vitrified вата \
        холст ткань волокно пластик 棉 纤维";
    let words = words(name);
    let is_glass = |word: &String| is_among(WHOLE, word) || among(STEMS, |stem| word.contains(stem));
    let is_opaque = |word: &String| among(OPAQUE, |part| word.starts_with(part) || word.ends_with(part));
    words.iter().any(is_glass) && !words.iter().any(|word| is_opaque(word) && word != "frameless")
}

/// Whether it is what an exporter calls the material of faces that have none.
pub fn says_placeholder(name: &str) -> bool {
    const NAMES: &str = "default defaultmaterial defaultmat material none null unnamed noname standard frontcolor \
        backcolor foregroundcolor initialshadinggroup lambert defaultdiffuse bylayer";
    let letters = words(name).concat();
    is_among(NAMES, &letters)
}

pub fn says_window(name: &str) -> bool {
    words(name).iter().any(|word| {
        [
            "window", "fenster", "fenêtre", "fenetre", "ventana", "finestra", "janela", "pane", "skylight", "vindu",
            "fönster", "raam",
        ]
        .iter()
        .any(|start| word.starts_with(start) && word != "panel")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn glass_is_known_by_its_name_in_several_languages() {
        for name in [
            "Translucent_Glass_Gray",
            "GLAZING-01",
            "Isolierglas",
            "Verglasung",
            "double vitrage",
            "vidrioClaro",
            "Frameless glass",
            "Glasfassade",
            "Glastür",
            "System_Panel_Glazed",
            "Стеклопакет",
            "szyba",
            "Vetrate",
            "beglazing",
            "钢化玻璃",
        ] {
            assert!(says_glass(name), "{name}");
        }
        for name in [
            "Window",
            "Douglas fir",
            "Fiberglass",
            "glass wool",
            "Glazed tile",
            "Glazing_Frame",
            "Glasgow stone",
            "Glasleiste",
            "Стекловата",
            "camera",
        ] {
            assert!(!says_glass(name), "{name}");
        }
    }
}
