<node>
  <interface name="org.omatron.Intent1">
    <!--
     Acts on a person's words and answers with what was done. The JSON object has "text", and may have "spoken",
     "focus" and "approver". The caller tells the person.
     -->
    <method name="Handle">
      <arg name="utterance" type="s" direction="in"/>
      <arg type="s" direction="out"/>
    </method>
    <!--
     Acts on typed text, for keybinds and scripts. The result is also shown to the person.
     -->
    <method name="Say">
      <arg name="text" type="s" direction="in"/>
      <arg type="s" direction="out"/>
    </method>
    <!--
     Opens the connection to the model's provider, or starts its CLI, while the person is still speaking. It sends
     no part of any request.
     -->
    <method name="Prepare">
    </method>
    <!--
     Makes one small call to the model's provider, and answers with how long it took.
     -->
    <method name="TestProvider">
      <arg type="s" direction="out"/>
    </method>
    <!--
     Drops the requests that are waiting for a model.
     -->
    <method name="Cancel">
    </method>
    <!--
     Runs one intent or command by its id. The JSON object has "intent", and may have "slots" and "approver".
     -->
    <method name="Invoke">
      <arg name="invocation" type="s" direction="in"/>
      <arg type="s" direction="out"/>
    </method>
    <!--
     What a text would do, and ways to finish it, as JSON. It acts on nothing.
     -->
    <method name="Preview">
      <arg name="text" type="s" direction="in"/>
      <arg type="s" direction="out"/>
    </method>
    <!--
     What a text would do, and the policy's verdict on each action, as JSON. It acts on nothing.
     -->
    <method name="Explain">
      <arg name="text" type="s" direction="in"/>
      <arg type="s" direction="out"/>
    </method>
  </interface>
</node>
