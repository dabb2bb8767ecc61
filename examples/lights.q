// When green ends, amber follows, and then red.
psl G({"Light.green"; !"Light.green"} []-> {"Light.amber"[+]; "Light.red"}!)

// Whoever presses at green sees a whole cycle of the light.
psl G("pressed && Light.green" -> {"Light.green"[+]; "Light.amber"; "Light.red"; "Light.green"}!)
