use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A value that crosses the bus as JSON in a string.
#[derive(Clone, Debug, PartialEq)]
pub struct Json<T>(pub T);

impl<T> zbus::Type for Json<T> {
    const SIGNATURE: &'static zbus::Signature = <str as zbus::Type>::SIGNATURE;
}

impl<T: Serialize> Serialize for Json<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&serde_json::to_string(&self.0).map_err(serde::ser::Error::custom)?)
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Json<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        serde_json::from_str(<&str>::deserialize(deserializer)?).map(Json).map_err(serde::de::Error::custom)
    }
}
