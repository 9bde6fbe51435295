//! The publisher's models, each pinned to one revision and its hashes.

use anyhow::{Context, Result};

/// A model in the Hugging Face repository `openai/whisper-NAME`.
pub struct Published<'a> {
    pub name: &'a str,
    pub revision: &'a str,
    /// The size of the weights, which is nearly all of the download.
    pub bytes: u64,
    pub weights_sha256: &'a str,
    /// Of `config.json`, `generation_config.json` and `tokenizer.json`, joined in that order.
    pub descriptions_sha256: &'a str,
}

pub fn published(name: &str) -> Result<&'static Published<'static>> {
    CATALOGUE.iter().find(|model| model.name == name).with_context(|| {
        let names: Vec<_> = CATALOGUE.iter().map(|model| model.name).collect();
        format!("there is no model called {name:?}: choose {}, or give a folder's path", names.join(", "))
    })
}

pub const CATALOGUE: &[Published] = &[
    Published {
        name: "tiny",
        revision: "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
        bytes: 151_061_672,
        weights_sha256: "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
        descriptions_sha256: "6d283fcfbed4cacceb4ef2cb3573f37b5a9b8a6d52e20c7568c088f6058fd95e",
    },
    Published {
        name: "tiny.en",
        revision: "87c7102498dcde7456f24cfd30239ca606ed9063",
        bytes: 151_060_136,
        weights_sha256: "db59695928ded6043adaef491a53ef4e12da9611184d77c53baa691a60b958ad",
        descriptions_sha256: "21048cdce90f9efa2242ad6ee91b6e4c906bbfb4ece2106890ea487968fef70a",
    },
    Published {
        name: "base",
        revision: "e37978b90ca9030d5170a5c07aadb050351a65bb",
        bytes: 290_403_936,
        weights_sha256: "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
        descriptions_sha256: "294ef7119710b9f0af8f5d4763698bad0e42ba98d1fc0381c9b5707548e504b0",
    },
    Published {
        name: "base.en",
        revision: "911407f4214e0e1d82085af863093ec0b66f9cd6",
        bytes: 290_401_888,
        weights_sha256: "d4dd5542fd6a1d35639e21384238f3bfe6c557c849d392b5905d33ee29e71db5",
        descriptions_sha256: "ddbeb530abba000743a4346e307d0195726c2d680d31423c4df5a6b998d2a0aa",
    },
    Published {
        name: "small",
        revision: "973afd24965f72e36ca33b3055d56a652f456b4d",
        bytes: 966_995_080,
        weights_sha256: "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
        descriptions_sha256: "abd9d5df8e9ef2b62edb82cce837da6b84416ee2f01ef692d0e26f5bde05e207",
    },
    Published {
        name: "small.en",
        revision: "e8727524f962ee844a7319d92be39ac1bd25655a",
        bytes: 966_992_008,
        weights_sha256: "6014ac49b506df900f66f4aca6b0801eed7245594ace97bcaf73e0ae5b863066",
        descriptions_sha256: "35f5065e3b3512fc811e628cc03209b2a56de49927324414edc4069a2c933c03",
    },
    Published {
        name: "medium",
        revision: "abdf7c39ab9d0397620ccaea8974cc764cd0953e",
        bytes: 3_055_544_304,
        weights_sha256: "62f73550fa6db24b0c6f6c5962bd0dae80fa644e93cde9cd9c3792971b47fd28",
        descriptions_sha256: "527852b8c183d37d111ddce0379bd9a0d5ff9a798ed0003cd0766a86a14c0db9",
    },
    Published {
        name: "medium.en",
        revision: "2e98eb6279edf5095af0c8dedb36bdec0acd172b",
        bytes: 3_055_540_208,
        weights_sha256: "8f731340f569588236c21f794c33e83b7cc5a297511d2bdc30117ea969004311",
        descriptions_sha256: "78b0831517818830aa31622fe1072ad839676c5f692653141160139d7f680ee3",
    },
    Published {
        name: "large-v3-turbo",
        revision: "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
        bytes: 1_617_824_864,
        weights_sha256: "542566a422ae4f3fd23f1ba11add198fca01bbf82e66e6a2857b3f608b1eb9d1",
        descriptions_sha256: "bbe123804b81e9780db7848bd54c96907629a572c4f0cf02cf82342f867f7964",
    },
];
