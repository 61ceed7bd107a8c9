//! What both halves declare.

ironlark::protocol!("../protocol.proto");
ironlark::declares!("../mod.toml");
