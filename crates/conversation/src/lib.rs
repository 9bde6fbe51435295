//! `org.omatron.Conversation1`: spoken back-and-forth, and the phone page.
