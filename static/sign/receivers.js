export function drawReceiverOffer() {}
