<node>
  <interface name="org.omatron.Conversation1">
    <!--
     Starts a call unless one is under way, and answers once it is live. A failure is also shown to the person.
     -->
    <method name="Start">
    </method>
    <!--
     Ends the call, if there is one.
     -->
    <method name="Stop">
    </method>
    <!--
     Ends the call, even one that is still connecting, or else starts one.
     -->
    <method name="Toggle">
    </method>
    <!--
     Closes the call's microphone and discards what it captured, or opens the computer's own.
     -->
    <method name="SetMuted">
      <arg name="muted" type="b" direction="in"/>
    </method>
    <!--
     Mutes the call, or unmutes it. A failure is also shown to the person.
     -->
    <method name="ToggleMute">
    </method>
    <!--
     Puts typed words into the call as the person's turn.
     -->
    <method name="Say">
      <arg name="text" type="s" direction="in"/>
    </method>
    <!--
     The call as JSON: "phase" (off, connecting, live or reconnecting), "muted" and "phone".
     -->
    <method name="State">
      <arg type="s" direction="out"/>
    </method>
    <!--
     Tries the engine with its key and model, and answers with a sentence. The microphone stays closed.
     -->
    <method name="Check">
      <arg type="s" direction="out"/>
    </method>
    <!--
     Holds a call for a coding agent, which speaks JSON lines on a Unix stream socket. Answers when it has ended.
     -->
    <method name="Attach">
      <arg name="stream" type="h" direction="in"/>
    </method>
    <!--
     Serves the phone page on an address, with or without a port; an empty one is that of the local network.
     Answers with JSON: "url", "expiresAt" and "browsers". A link that works there already is kept.
     -->
    <method name="OpenPhone">
      <arg name="address" type="s" direction="in"/>
      <arg type="s" direction="out"/>
    </method>
    <!--
     Closes the phone page's listener and its connections. The link never works again.
     -->
    <method name="ClosePhone">
    </method>
    <!--
     The phone page's link as JSON, or null if it is not being served.
     -->
    <method name="Phone">
      <arg type="s" direction="out"/>
    </method>
  </interface>
</node>
