//! Small IFC files of our own.

use std::fmt::Write;

use crate::models::Corner;

/// An IFC4 file being written. Lengths are given in metres.
#[derive(Clone)]
pub struct Ifc {
    records: String,
    count: usize,
    per_metre: f64,
    pub glass: usize,
}

/// The records that every file begins with.
const CONTEXT: usize = 4;

impl Ifc {
    /// `north` is its true north, and `prefix` that of its metre, if any.
    pub fn new(north: [f64; 2], prefix: &str) -> Self {
        let mut own =
            Self { records: String::new(), count: 0, per_metre: if prefix == ".MILLI." { 1e3 } else { 1.0 }, glass: 0 };
        own.add("IFCCARTESIANPOINT((0.,0.,0.))");
        own.add("IFCAXIS2PLACEMENT3D(#1,$,$)");
        own.add(&format!("IFCDIRECTION(({:?},{:?}))", north[0], north[1]));
        own.add("IFCGEOMETRICREPRESENTATIONCONTEXT($,'Model',3,1.E-5,#2,#3)");
        own.add("IFCDIRECTION((0.,0.,1.))");
        own.add(&format!("IFCSIUNIT(*,.LENGTHUNIT.,{prefix},.METRE.)"));
        own.add("IFCUNITASSIGNMENT((#6))");
        own.rooted("IFCPROJECT", "Test", "$,$,$,(#4),#7");
        own.rooted("IFCSITE", "Site", "$,$,$,$,.ELEMENT.,(48,30,0),(0,-15,0),0.,$,$");
        own.glass = own.style("Clear", 0.8);
        own
    }

    pub fn add(&mut self, record: &str) -> usize {
        self.count += 1;
        writeln!(self.records, "#{}={record};", self.count).unwrap();
        self.count
    }

    /// `rest` follows its description.
    pub fn rooted(&mut self, class: &str, name: &str, rest: &str) -> usize {
        self.add(&format!("{class}('{:022}',$,'{name}',$,{rest})", self.count))
    }

    pub fn style(&mut self, name: &str, transparency: f64) -> usize {
        let colour = self.add("IFCCOLOURRGB($,0.9,0.9,0.9)");
        let shading = self.add(&format!("IFCSURFACESTYLESHADING(#{colour},{transparency:?})"));
        self.add(&format!("IFCSURFACESTYLE('{name}',.BOTH.,(#{shading}))"))
    }

    /// A product of boxes, each with any style. `rest` follows its shape.
    pub fn product(&mut self, class: &str, name: &str, boxes: &[(Corner, Corner, Option<usize>)], rest: &str) -> usize {
        let mut items = Vec::new();
        for &(low, high, style) in boxes {
            let [[x, y, z], [east, north, top]] = [low, high].map(|corner| corner.map(|own| own * self.per_metre));
            let centre =
                self.add(&format!("IFCCARTESIANPOINT(({:?},{:?},{z:?}))", x.midpoint(east), y.midpoint(north)));
            let place = self.add(&format!("IFCAXIS2PLACEMENT3D(#{centre},$,$)"));
            let profile = self.add(&format!("IFCRECTANGLEPROFILEDEF(.AREA.,$,$,{:?},{:?})", east - x, north - y));
            let solid = self.add(&format!("IFCEXTRUDEDAREASOLID(#{profile},#{place},#5,{:?})", top - z));
            style.map(|style| self.add(&format!("IFCSTYLEDITEM(#{solid},(#{style}),$)")));
            items.push(format!("#{solid}"));
        }
        let body = self.add(&format!("IFCSHAPEREPRESENTATION(#{CONTEXT},'Body','SweptSolid',({}))", items.join(",")));
        let shape = self.add(&format!("IFCPRODUCTDEFINITIONSHAPE($,$,(#{body}))"));
        let placement = self.add("IFCLOCALPLACEMENT($,#2)");
        let shape = if boxes.is_empty() { "$".to_owned() } else { format!("#{shape}") };
        self.rooted(class, name, &format!("$,#{placement},{shape},{rest}"))
    }

    pub fn solid(&mut self, class: &str, name: &str, low: Corner, high: Corner) -> usize {
        self.product(class, name, &[(low, high, None)], "$,$")
    }

    pub fn space(&mut self, number: &str, name: &str, low: Corner, high: Corner) -> usize {
        self.product("IFCSPACE", number, &[(low, high, None)], &format!("'{name}',.ELEMENT.,$,$"))
    }

    pub fn relate(&mut self, class: &str, first: &str, second: &str) {
        self.rooted(class, "", &format!("{first},{second}"));
    }

    pub fn property(&mut self, product: usize, name: &str, value: f64) {
        let own = self.add(&format!("IFCPROPERTYSINGLEVALUE('{name}',$,IFCREAL({value:?}),$)"));
        let set = self.rooted("IFCPROPERTYSET", "Glazing", &format!("(#{own})"));
        self.relate("IFCRELDEFINESBYPROPERTIES", &format!("(#{product})"), &format!("#{set}"));
    }

    /// The walls of a room of 4 by 6 m, from a height. The south one has a window of these parts, which is returned.
    pub fn walls(&mut self, z: f64, parts: &[(Corner, Corner, Option<usize>)]) -> usize {
        let south = self.solid("IFCWALL", "South", [-0.2, -0.2, z], [4.2, 0.0, z + 3.0]);
        self.solid("IFCWALL", "North", [-0.2, 6.0, z], [4.2, 6.2, z + 3.0]);
        self.solid("IFCWALLSTANDARDCASE", "West", [-0.2, 0.0, z], [0.0, 6.0, z + 3.0]);
        self.solid("IFCWALL", "East", [4.0, 0.0, z], [4.2, 6.0, z + 3.0]);
        let opening = self.solid("IFCOPENINGELEMENT", "", [0.5, -0.3, z + 0.9], [3.5, 0.1, z + 2.5]);
        self.relate("IFCRELVOIDSELEMENT", &format!("#{south}"), &format!("#{opening}"));
        let window = self.product("IFCWINDOW", r"T\X2\00FC\X0\r", parts, "$,$,$,$,$,$");
        self.relate("IFCRELFILLSELEMENT", &format!("#{opening}"), &format!("#{window}"));
        window
    }

    /// A pane, and a bar of 0.1 m below it.
    pub fn window(z: f64, style: Option<usize>) -> [(Corner, Corner, Option<usize>); 2] {
        [([0.5, -0.11, z + 1.0], [3.5, -0.09, z + 2.5], style), ([0.5, -0.15, z + 0.9], [3.5, -0.05, z + 1.0], None)]
    }

    pub fn slab(&mut self, top_z: f64) -> usize {
        self.solid("IFCSLAB", "Slab", [-0.2, -0.2, top_z - 0.2], [4.2, 6.2, top_z])
    }

    /// With one whole room, and the number of its window.
    pub fn room(mut self) -> (Self, usize) {
        let window = self.walls(0.0, &Self::window(0.0, Some(self.glass)));
        self.slab(0.0);
        self.slab(3.2);
        self.space("101", "Office", [0.0; 3], [4.0, 6.0, 2.4]);
        (self, window)
    }

    pub fn text(&self) -> String {
        let header = "FILE_DESCRIPTION((''),'2;1');\nFILE_NAME('','',(''),(''),'','','');\nFILE_SCHEMA(('IFC4'));";
        format!("ISO-10303-21;\nHEADER;\n{header}\nENDSEC;\nDATA;\n{}ENDSEC;\nEND-ISO-10303-21;\n", self.records)
    }
}
