// Left to itself, Swagger UI would send the schema's address to an online validator.
window.SwaggerUIBundle({ url: "/openapi.json", dom_id: "#api", validatorUrl: null, defaultModelsExpandDepth: 0 });
