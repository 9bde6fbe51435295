<node>
  <interface name="org.omatron.Service1">
    <!--
     Starts the service if it is not running, and restarts its idle time.
     -->
    <method name="Wake">
    </method>
    <!--
     Something that a HUD may show, as a JSON object whose "event" names its kind.
     -->
    <signal name="Event">
      <arg name="event" type="s"/>
    </signal>
  </interface>
</node>
