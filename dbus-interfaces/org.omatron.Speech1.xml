<node>
  <interface name="org.omatron.Speech1">
    <!--
     The key went down: opens the microphone. The mode is "command", "dictate", or "send" to dictate and
     then press Enter. It answers once sound flows, or after a second.
     -->
    <method name="Start">
      <arg name="mode" type="s" direction="in"/>
    </method>
    <!--
     The key came up: ends the take and acts on it. Within 300 ms of Start it is a tap, and the take goes
     on until the next Start or Stop, or until silence.
     -->
    <method name="Stop">
    </method>
    <!--
     Ends the open take, or begins one that needs no key held.
     -->
    <method name="Toggle">
      <arg name="mode" type="s" direction="in"/>
    </method>
    <!--
     Discards the take, and stops everything that Omatron is doing.
     -->
    <method name="Cancel">
    </method>
    <!--
     Records until Stop or a pause of two seconds, and answers with the text. Nothing is typed.
     -->
    <method name="Record">
      <arg type="s" direction="out"/>
    </method>
    <!--
     Records for some seconds, and answers with JSON: the source, its levels, the text and advice.
     -->
    <method name="MicTest">
      <arg name="seconds" type="u" direction="in"/>
      <arg type="s" direction="out"/>
    </method>
    <!--
     Types the last dictation, or the part of it that did not arrive, into the focused window.
     -->
    <method name="PasteThat">
      <arg type="s" direction="out"/>
    </method>
    <!--
     Erases the last dictation, unless that could erase something else.
     -->
    <method name="ScratchThat">
      <arg type="s" direction="out"/>
    </method>
    <!--
     The recent takes as a JSON array, the newest first.
     -->
    <method name="History">
      <arg type="s" direction="out"/>
    </method>
    <!--
     Forgets all takes and recordings.
     -->
    <method name="ClearHistory">
    </method>
    <!--
     Recognises a kept recording again (0 for the newest) and answers with its text, which PasteThat types.
     -->
    <method name="Retry">
      <arg name="id" type="t" direction="in"/>
      <arg type="s" direction="out"/>
    </method>
    <!--
     Puts a take's text on the clipboard; 0 is the newest dictation.
     -->
    <method name="Copy">
      <arg name="id" type="t" direction="in"/>
    </method>
    <!--
     Loads the local model for commands, and learns the windows' names. For Conversation alone.
     -->
    <method name="Prepare">
    </method>
    <!--
     Recognises a turn of a call, always locally, from a file of 32-bit float samples at 16 kHz. Answers
     with JSON: "text", "isCommand" and "isWeighty". For Conversation alone.
     -->
    <method name="Recognise">
      <arg name="sound" type="h" direction="in"/>
      <arg type="s" direction="out"/>
    </method>
    <!--
     Hears such samples as a "command" or as "dictate" while they arrive on a Unix socket, and answers with
     the text. The byte 1 follows the last sample; without it the take is discarded. For Conversation alone.
     -->
    <method name="Hear">
      <arg name="stream" type="h" direction="in"/>
      <arg name="mode" type="s" direction="in"/>
      <arg type="s" direction="out"/>
    </method>
    <!--
     Adds a turn of a call to the history. For Conversation alone.
     -->
    <method name="AddTurn">
      <arg name="mode" type="s" direction="in"/>
      <arg name="text" type="s" direction="in"/>
    </method>
  </interface>
</node>
