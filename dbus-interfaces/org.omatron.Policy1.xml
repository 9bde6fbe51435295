<node>
  <interface name="org.omatron.Policy1">
    <!--
     Takes a request, as JSON, through the gate. Answers with the outcomes as JSON, and with any
     images by the index of their outcome. A caller that is not Omatron's own is an unnamed model.
     -->
    <method name="Request">
      <arg name="request" type="s" direction="in"/>
      <arg type="s" direction="out"/>
      <arg type="a(uh)" direction="out"/>
    </method>
    <!--
     Withdraws or stops the caller's own request with this id.
     -->
    <method name="Cancel">
      <arg name="id" type="s" direction="in"/>
    </method>
    <!--
     Withdraws every approval, and stops all work and all agents.
     -->
    <method name="CancelAll">
    </method>
    <!--
     The lock state, windows, monitors and, if asked, keybindings, as JSON. Not for models.
     -->
    <method name="Survey">
      <arg name="with_keybinds" type="b" direction="in"/>
      <arg type="s" direction="out"/>
    </method>
    <!--
     The effect, verdict and rule for each action of a request, as JSON. Nothing runs. Not for models.
     -->
    <method name="Explain">
      <arg name="request" type="s" direction="in"/>
      <arg type="s" direction="out"/>
    </method>
    <!--
     The capabilities that an origin is not denied outright, as JSON.
     -->
    <method name="Usable">
      <arg name="origin" type="s" direction="in"/>
      <arg type="s" direction="out"/>
    </method>
    <!--
     Audits that a service is about to send something to a host. If this fails, it must not send.
     -->
    <method name="RecordSent">
      <arg name="destination" type="s" direction="in"/>
      <arg name="what" type="s" direction="in"/>
    </method>
    <!--
     Drops the grants that were made for one task, or the capabilities approved for one job.
     -->
    <method name="EndTask">
      <arg name="task" type="s" direction="in"/>
    </method>
  </interface>
</node>
