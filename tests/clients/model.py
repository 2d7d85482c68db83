"""A scripted model on loopback. It makes the calls that it is given, and keeps what it is sent.

It streams Anthropic's Messages API, OpenAI's Responses API and Google's Gemini API.
"""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

LAST_WORDS = "That is all."


class Model:
    def __init__(self, calls):
        self._calls = calls
        # Wetink's tools as the client offered them: each one's input schema, by Wetink's name.
        self.schemas = {}
        # The text of each call's result, by the call's position.
        self.results = {}
        self.requests = []

    def messages(self, request):
        for message in request["messages"]:
            for part in message["content"] if isinstance(message["content"], list) else ():
                if part["type"] == "tool_result":
                    self._note(part["tool_use_id"], part["content"])
        if call := self._next_call(request, "input_schema"):
            call_id, names, arguments = call
            block = {"type": "tool_use", "id": call_id, "input": {}} | names
            delta, stop = {"type": "input_json_delta", "partial_json": arguments}, "tool_use"
        else:
            block = {"type": "text", "text": ""}
            delta, stop = {"type": "text_delta", "text": LAST_WORDS}, "end_turn"
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{len(self.requests)}", "type": "message", "role": "assistant"}
        message |= {"model": request["model"], "content": [], "usage": usage}
        return [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
            {"type": "message_stop"},
        ]

    def responses(self, request):
        for item in request["input"]:
            if item.get("type") == "function_call_output":
                self._note(item["call_id"], item["output"])
        if call := self._next_call(request, "parameters"):
            call_id, names, arguments = call
            item = {"type": "function_call", "call_id": call_id, "arguments": arguments} | names
        else:
            words = [{"type": "output_text", "text": LAST_WORDS}]
            item = {"type": "message", "role": "assistant", "content": words}
        response = {"id": f"resp_{len(self.requests)}"}
        return [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response},
        ]

    def contents(self, request):
        parts = [part for message in request["contents"] for part in message["parts"]]
        answers = [part["functionResponse"] for part in parts if "functionResponse" in part]
        self.results = {at: "\n".join(it["response"].values()) for at, it in enumerate(answers)}
        tools = [it for each in request.get("tools", ()) for it in each["functionDeclarations"]]
        if call := self._next_call({"tools": tools}, "parametersJsonSchema"):
            _, names, arguments = call
            part = {"functionCall": names | {"args": json.loads(arguments)}}
        else:
            part = {"text": LAST_WORDS}
        content = {"role": "model", "parts": [part]}
        return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]

    def _note(self, call_id, content):
        text = content if isinstance(content, str) else "\n".join(it["text"] for it in content)
        self.results[int(call_id.removeprefix("call_"))] = text

    def _next_call(self, request, schema_key):
        """Each client puts the server's name before a tool's, or around it as a namespace."""
        names = {}
        for entry in request.get("tools", ()):
            if "wetink" in entry.get("name", ""):
                around = {"namespace": entry["name"]} if "tools" in entry else {}
                for tool in entry.get("tools", [entry]):
                    ours = tool["name"].rpartition("wetink_")[2].lstrip("_")
                    names[ours] = around | {"name": tool["name"]}
                    self.schemas[ours] = tool[schema_key]
        position = len(self.results)
        if not names or position == len(self._calls):
            return None
        tool, arguments = self._calls[position]
        return f"call_{position}", names[tool], json.dumps(arguments)


@contextmanager
def scripted_model(calls):
    model = Model(calls)
    routes = {"/v1/messages": model.messages, "/v1/responses": model.responses}
    routes["/v1beta/models/scripted:streamGenerateContent"] = model.contents

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            if not (route := routes.get(self.path.partition("?")[0])):
                return self.send_error(404)
            model.requests.append(json.loads(body))
            events = route(model.requests[-1])
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            for event in events:
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
            return None

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        model.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield model
        finally:
            server.shutdown()
