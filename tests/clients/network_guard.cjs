// The suite's network guard does not reach Node, so every other connection ends the run here.
const { Socket } = require("node:net");

module.exports = function allowOnly(url) {
  const { connect } = Socket.prototype;
  Socket.prototype.connect = function (...given) {
    const [{ host, port }] = given.flat();
    if (host !== "127.0.0.1" || String(port) !== url?.port) {
      console.error(`Tried to reach ${host}:${port}`);
      process.exit(1);
    }
    return connect.apply(this, given);
  };
};
