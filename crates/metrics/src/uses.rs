//! What rooms and buildings are for, and the words that say so.

use scene::is_among;
use serde::{Deserialize, Serialize};

/// Of two uses in one room, the later counts, as it asks for more light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Garage,
    Plant,
    Store,
    Sanitary,
    Circulation,
    Other,
    Bedroom,
    LivingRoom,
    Communal,
    Kitchen,
    Sales,
    Ward,
    Office,
    Classroom,
}

/// English, German, French, Spanish, Italian, Portuguese, Dutch, Danish, Norwegian, Swedish, Finnish, Polish and Czech,
/// without accents. A star stands for the rest of a word.
const USES: [(Use, &str, &str); 14] = [
    (Use::Garage, "garage", "*garage* garaje garagem garaz garasje carport parking autorimessa autotalli"),
    (
        Use::Plant,
        "plant",
        "plant plantroom boiler mechanical electrical elec mech telecom* tele ups server shaft riser *technik* heiz* *schacht hausanschluss* \
         technique chaufferie gaine instalaciones caldaia tecnico technische meterkast teknik* teknisk tekninen kotlownia",
    ),
    (
        Use::Store,
        "store",
        "store stores storage storeroom closet wardrobe cupboard pantry utility laundry jan janitor* cleaner* archiv* cellar attic roof plenum void \
         *lager lagerraum abstell* vorrat* speisekammer *keller kellerraum hwr hauswirtschaft* waschkuche dachboden dach luftraum ankleide \
         putz* rangement* cellier placard debarras buanderie cave froide dressing almacen trastero despensa lavanderia armario \
         ripostiglio deposito magazzino dispensa arrumos berging opslag bijkeuken *kast depot bryggers bod \
         forrad* kladkammare tvatt* varasto magazyn spizarnia garderoba sklad komora",
    ),
    (
        Use::Sanitary,
        "sanitary",
        "wc toilet* restroom* washroom* lavator* bath baths bathroom* ensuite shower* cloakroom sanita* bad *bad \
         badezimmer dusch* waschraum umkleide* bain bains sdb sde douche bano banos aseo aseos bagno bagni banho banheiro \
         badkamer badevaerelse baderom badrum toalett* kylpyhuone kph lazienka toaleta koupelna",
    ),
    (
        Use::Circulation,
        "circulation",
        "corridor* hallway* passage* circulation* lobby foyer vestibul* entrance entry landing stair* lift lifts elevator* \
         *flur diele gang treppe* windfang eingang* aufzug* korridor couloir* degagement escalier* entree palier sas \
         ascenseur pasillo* distribuidor recibidor escalera* entrada corridoio disimpegno ingresso scala scale corredor \
         escada* overloop trap trappenhuis entre trapp* kaytava eteinen porras* korytarz przedpokoj schody chodba schodiste",
    ),
    (Use::Other, "other", "other gym* workshop* werkstatt sport* turn* reception empfang library bibliot* atrium"),
    (
        Use::Bedroom,
        "bedroom",
        "bed bedroom* bedrm nursery schlaf* kind kinder kinderzimmer eltern* gastezimmer chambre* dormitorio* habitacion \
         letto quarto slaapkamer* sovevaerelse soverom sovrum makuuhuone sypialnia loznice",
    ),
    (
        Use::LivingRoom,
        "living room",
        "living* lounge sitting dining family wohn* essen esszimmer sejour salon manger estar comedor soggiorno salotto \
         pranzo jantar woonkamer eetkamer stue vardagsrum olohuone jadalnia dzienny obyvaci",
    ),
    (
        Use::Communal,
        "communal",
        "communal break breakroom canteen common gemeinschaft* aufenthalt* commune gemeenschappelijk*",
    ),
    (
        Use::Kitchen,
        "kitchen",
        "kitchen* lkd *kuche *kueche kochen cuisine cocina cucina cozinha *keuken kokken kjokken kok keittio kuchnia kuchyn*",
    ),
    (Use::Sales, "sales", "sales shop retail showroom verkauf* laden boutique vente tienda negozio loja winkel butik*"),
    (Use::Ward, "ward", "ward wards patient* consulting treatment behandlung* pflege* consulta degenza vardrum"),
    (
        Use::Office,
        "office",
        "office* meeting* conference* boardroom study workroom lab labs labor* *buro *buero buro* buero* besprechung* \
         konferenz* arbeitszimmer arbeiten bureau* reunion* oficina* despacho ufficio uffici riunioni escritorio gabinete \
         kantoor* vergader* *kontor kontor* moderum motesrum toimisto* biuro kancelar*",
    ),
    (
        Use::Classroom,
        "classroom",
        "class classroom* lecture* seminar* teaching klasse* unterricht* horsaal hoersaal schulung* classe aula aulas \
         klaslokaal leslokaal klassrum luokka* lekcyjna ucebna",
    ),
];
/// A small one is a passage, and a large one may be anything.
const HALLS: &str = "hall hal hol";
const MOST_HALL_M2: f64 = 25.0;
/// Of a store or a bathroom that belongs to another room.
const MOST_SERVING_M2: f64 = 15.0;
/// What joins two uses. Without it, one only tells which of the other's rooms it is, as in "Office corridor".
const JOINS: &str = "and with und mit et avec y con en met og och";

impl Use {
    pub fn name(self) -> &'static str {
        USES[self as usize].1
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        USES.iter().map(|own| own.1)
    }

    /// Whether people stay there, so that the standards ask for daylight.
    pub fn is_occupied(self) -> bool {
        self >= Self::Other
    }

    /// What a room's name says.
    pub fn of_name(name: &str, area_m2: f64) -> Option<Self> {
        let of_word = |word: &String| {
            let says = |own: &&(Self, &str, &str)| is_among(own.2, word);
            // "Wohnküche" is a kitchen, but "Waschküche" is a store.
            let found = || USES.iter().filter(says).map(|own| own.0);
            found().find(|own| !own.is_occupied()).or(found().max())
        };
        let of_part = |words: &[String]| {
            let found = || words.iter().filter_map(of_word);
            let is_hall = area_m2 < MOST_HALL_M2 && words.iter().any(|word| is_among(HALLS, word));
            // A corridor is one whatever it leads to, but "Retail store" and "Plant science lab" are too large to serve.
            let serves = |own: &Self| {
                let is_head = found().next_back() == Some(*own) && found().all(|other| other != Self::Sales);
                !own.is_occupied() && (*own == Self::Circulation || is_head || area_m2 < MOST_SERVING_M2)
            };
            found().find(serves).or(found().max()).or(is_hall.then_some(Self::Circulation))
        };
        let parts = name.split(['/', '+', '&', ',']).map(|part| scene::words(&deunicode::deunicode(part)));
        parts.filter_map(|words| words.split(|word| is_among(JOINS, word)).filter_map(of_part).max()).max()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BuildingType {
    Office,
    School,
    University,
    Healthcare,
    Residential,
    Retail,
    #[default]
    Other,
}

impl BuildingType {
    /// By the rooms that only one type has. Any building may have offices, and a hospital or a school a flat.
    pub fn of_uses(uses: &[(Use, f64)]) -> Self {
        let occupied_m2: f64 = uses.iter().filter(|own| own.0.is_occupied()).map(|own| own.1).sum();
        // How many times the least share that tells the type they have.
        let sign = |wanted: &[Use], share: f64| {
            uses.iter().filter(|own| wanted.contains(&own.0)).map(|own| own.1).sum::<f64>() / (share * occupied_m2)
        };
        let signs = [
            (sign(&[Use::Ward], 0.1), Self::Healthcare),
            (sign(&[Use::Classroom], 0.3), Self::School),
            (sign(&[Use::Sales], 0.3), Self::Retail),
            (sign(&[Use::Bedroom, Use::LivingRoom], 0.3), Self::Residential),
        ];
        let strongest = signs.into_iter().filter(|own| own.0 > 1.0).max_by(|a, b| a.0.total_cmp(&b.0));
        strongest.map_or(if sign(&[Use::Office], 0.5) > 1.0 { Self::Office } else { Self::Other }, |own| own.1)
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_tell_uses_in_many_languages() {
        let names = [
            (Some(Use::Bedroom), "4 Schlafzimmer|Chambre 2|BedRoom_01|Sovrum|Bedroom with ensuite|Camera da letto"),
            (Some(Use::LivingRoom), "Wohnen|Séjour|Living room + stairs|Salle à manger|Woonkamer|Dining hall"),
            (Some(Use::Kitchen), "Wohnküche|Kitchen/Living|KÜCHE|Kök|Kjøkken|Living kitchen dining"),
            (Some(Use::Office), "Buero Meier|Großraumbüro|Meeting 3.01|Salle de réunion|Office and storage"),
            (Some(Use::Classroom), "Lecture hall|Klassenzimmer 1b|Seminarraum"),
            (Some(Use::Circulation), "Office corridor|Flur EG|Hall|Treppenhaus|Dégagement|Entrance hall"),
            (Some(Use::Sanitary), "WC Damen|Salle de bains|Łazienka|Bathroom 1|Gästebad|Baño"),
            (Some(Use::Store), "Bedroom closet|Waschküche|Kitchen store|Förråd"),
            (None, "Room 1.02|Galerie|Zone A|Badminton|"),
        ];
        for (usage, names) in names {
            names.split('|').for_each(|name| assert_eq!(Use::of_name(name, 12.0), usage, "{name}"));
        }
        assert_eq!(
            ["Hall", "Retail store", "Plant science lab", "Bath Street office", "Chambre froide", "Couloir bureaux"]
                .map(|name| Use::of_name(name, 200.0)),
            [None, Some(Use::Sales), Some(Use::Office), Some(Use::Office), Some(Use::Store), Some(Use::Circulation)]
        );
        for (number, (usage, name, _)) in USES.into_iter().enumerate() {
            assert_eq!((usage as usize, Use::of_name(name, 12.0)), (number, Some(usage)));
        }
    }

    #[test]
    fn a_house_with_a_study_is_residential_and_wards_make_a_hospital() {
        let of = |uses: [Use; 2]| BuildingType::of_uses(&[(uses[0], 20.0), (uses[1], 30.0), (Use::Store, 900.0)]);
        assert_eq!(of([Use::Bedroom, Use::Office]), BuildingType::Residential);
        assert_eq!(of([Use::Ward, Use::Office]), BuildingType::Healthcare);
        assert_eq!(of([Use::Kitchen, Use::Office]), BuildingType::Office);
        assert_eq!(BuildingType::of_uses(&[(Use::Ward, 20.0), (Use::Classroom, 120.0)]), BuildingType::School);
    }
}
